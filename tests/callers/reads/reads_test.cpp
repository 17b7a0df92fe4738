#include <gmock/gmock.h>

#include <sstream>

#include "callers/reads/clipping.hpp"
#include "callers/reads/differences.hpp"
#include "callers/reads/filter.hpp"
#include "callers/reads/mates.hpp"
#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;

/// Owns the arrays behind a read at position 100, with Q30 throughout.
struct MadeRead {
  MadeRead(const std::string& cigar_text, const std::string& letters)
      : bases(encode_bases(letters)), quals(bases.size(), 30) {
    std::istringstream text(cigar_text);
    u32 length = 0;
    for (char op = 0; text >> length >> op;) cigar.push_back((length << 4) | std::string_view("MIDNSHP=X").find(op));
    read = {.pos = 100,
            .mapq = 60,
            .cigar = cigar,
            .bases = bases,
            .quals = quals,
            .kept = {0, size_of(bases)},
            .reach = {}};
  }
  MadeRead(const std::string& cigar_text, int length) : MadeRead(cigar_text, std::string(length, 'A')) {}

  std::vector<u32> cigar;
  std::vector<u8> bases;
  std::vector<u8> quals;
  Read read;
};

std::string blocks_of(const MadeRead& made) {
  std::string text;
  reads::each_cigar_segment(made.read, [&](const reads::CigarSegment& piece) {
    text += std::to_string(piece.length) + "MSID"[static_cast<int>(piece.kind)] + "@" + std::to_string(piece.pos) + " ";
  });
  return text;
}

TEST(Blocks, AreTheSameForEverySpellingOfAnAlignment) {
  const std::string plain = "3S@97 10M@100 2I@110 5M@110 4D@115 6M@119 4S@125 ";
  EXPECT_EQ(blocks_of({"3S10M2I5M4D6M4S", 30}), plain);
  EXPECT_EQ(blocks_of({"7H1S2I4=1X5=1I1P1I5M1D3D0I6=3I2D1S9H", 30}), plain);
}

TEST(Blocks, MapPositionsToOffsetsAndBack) {
  const MadeRead made("3S10M2I5M4D6M4S", 30);
  std::vector<int> offsets;
  for (const int pos : {90, 98, 109, 110, 111, 116, 119, 127, 200}) offsets.push_back(reads::offset_at(made.read, pos));
  EXPECT_THAT(offsets, ElementsAre(0, 1, 12, 13, 16, 20, 20, 28, 30));
  EXPECT_EQ(reads::positions_of(made.read, {1, 28}, true), (Range{98, 127}));
  EXPECT_EQ(reads::positions_of(made.read, {1, 28}, false), (Range{100, 125}));
}

TEST(Filter, GivesTheReasonForEachDrop) {
  const auto verdict = [](const MadeRead& made, u16 flags = 0, u8 mapq = 60) {
    Read read = made.read;
    read.flags = flags;
    read.mapq = mapq;
    return reads::kFilterResultNames[static_cast<int>(reads::filter_read(read, 1000, 20))];
  };
  MadeRead plain("50M", 50);
  EXPECT_EQ(verdict(plain, flag::kSupplementary, 20), "kept");
  EXPECT_EQ(verdict(plain, flag::kUnmapped), "unmapped");
  EXPECT_EQ(verdict(plain, flag::kSecondary), "secondary");
  EXPECT_EQ(verdict(plain, flag::kFailedQc), "failed_qc");
  EXPECT_EQ(verdict(plain, flag::kDuplicate), "duplicate");
  EXPECT_EQ(verdict(plain, 0, 19), "low_mapping_quality");
  EXPECT_EQ(verdict(plain, 0, 255), "kept");
  EXPECT_EQ(verdict({"50M", 0}), "no_sequence");
  EXPECT_EQ(verdict({"513M", 513}), "too_long");
  EXPECT_EQ(verdict({"25M2000D25M", 50}), "too_long");
  EXPECT_EQ(verdict({"25M90N25M", 50}), "spliced");
  EXPECT_EQ(verdict({"50S", 50}), "bad_alignment");
  EXPECT_EQ(verdict({"49M", 50}), "bad_alignment");
  plain.quals[0] = 0xff;
  EXPECT_EQ(verdict(plain), "no_qualities");
}

TEST(Clipping, CutsTheAdapterAndPoorEndsButKeepsOtherSoftClips) {
  MadeRead forward("5S30M15S", 50);
  EXPECT_EQ(reads::kept_offsets(forward.read), (Range{0, 50}));
  forward.read.flags = flag::kPaired | flag::kMateReverse;
  forward.read.mate_pos = 100;
  forward.read.template_length = 30;
  forward.quals[0] = 2;
  EXPECT_EQ(reads::kept_offsets(forward.read), (Range{1, 35}));

  MadeRead reverse("15S30M5S", 50);
  reverse.read.flags = flag::kPaired | flag::kReverse;
  reverse.read.mate_pos = 100;
  reverse.read.template_length = -30;
  EXPECT_EQ(reads::kept_offsets(reverse.read), (Range{15, 50}));
}

TEST(Clipping, TakesAClipWithTheReferencesBasesForAPrimer) {
  const std::string letters = Random(3).bases(300);
  const auto bases = encode_bases(letters);
  const auto kept = [&](const std::string& left, const std::string& right) {
    return reads::without_primers(MadeRead("20S50M20S", left + letters.substr(100, 50) + right).read, {bases, 0});
  };
  EXPECT_EQ(kept(letters.substr(80, 20), letters.substr(150, 20)), (Range{20, 70}));
  EXPECT_EQ(kept(letters.substr(80, 19) + "N", letters.substr(153, 20)), (Range{20, 90}));
  EXPECT_EQ(kept(letters.substr(70, 20), letters.substr(250, 20)), (Range{0, 90}));
  MadeRead poor("20S50M20S", letters.substr(80, 90));
  std::ranges::fill(poor.quals, 12);
  EXPECT_EQ(reads::without_primers(poor.read, {bases, 0}), (Range{20, 90}));
}

TEST(Mates, DisagreementLowersAQualityAndAgreementKeepsTheBetter) {
  const MadeRead lead("6M", "ACGTAC");
  MadeRead mate("6M", "TCCGGG");
  mate.read.pos = 103;
  mate.quals[0] = 37;
  mate.quals[1] = 20;
  std::vector<u8> quals(4, 30);
  reads::merge_mate_qualities(lead.read, {2, 6}, mate.read, quals);
  EXPECT_THAT(quals, ElementsAre(30, 37, 10, 30));
  EXPECT_EQ(reads::beyond({103, 109}, {100, 106}), (Range{106, 109}));
  EXPECT_TRUE(reads::beyond({103, 105}, {100, 106}).empty());
}

TEST(Differences, AreTrustedMismatchesAndLeftAlignedGaps) {
  const auto bases = encode_bases("GATTACAGGCTTTTTGCANGTCCA");
  const RefView ref{bases, 100};
  MadeRead made("14M1D9M", "GCTTACAGGATTTTGCAAGTCCT");
  made.quals[1] = 12;
  std::vector<int> mismatches;
  reads::each_cigar_segment(made.read, [&](const reads::CigarSegment& piece) {
    if (piece.kind == reads::CigarKind::kAligned)
      reads::each_mismatch(made.read, piece, ref, [&](int pos, u8) { mismatches.push_back(pos); });
  });
  EXPECT_THAT(mismatches, ElementsAre(109, 123));
  const std::array events = {Event::snp(9, 0), Event::snp(9, 3), Event::deletion(10, 1), Event::deletion(10, 2)};
  EXPECT_EQ(reads::shown_events(made.read, ref, events, 100), 0b0101);
}

TEST(Differences, IncludeTheIndelBehindASoftClip) {
  const std::string letters = Random(3).bases(400);
  const auto bases = encode_bases(letters);
  const std::string aligned = letters.substr(100, 60);
  const auto behind = [&](const std::string& cigar, const std::string& text) {
    const MadeRead made(cigar, text);
    std::vector<Event> found;
    reads::each_cigar_segment(made.read, [&](const reads::CigarSegment& piece) {
      if (Event event; reads::indel_of_segment(made.read, piece, {bases, 0}, event)) found.push_back(event);
    });
    return found;
  };
  const auto leftmost = [&](Event event) {
    left_align(event, bases);
    return std::vector{event};
  };
  EXPECT_EQ(behind("60M12S", aligned + letters.substr(196, 12)), leftmost(Event::deletion(160, 36)));
  EXPECT_EQ(behind("6S60M", letters.substr(85, 6) + aligned), leftmost(Event::deletion(91, 9)));
  EXPECT_EQ(behind("60M14S", aligned + "GATT" + letters.substr(160, 10)), leftmost(insertion(160, "GATT")));
  EXPECT_EQ(behind("60M20S", aligned + letters.substr(10, 20)), leftmost(insertion(160, letters.substr(10, 150))));
  // So few bases would fit by chance after some gap of that length, and these others fit nowhere.
  EXPECT_THAT(behind("60M5S", aligned + letters.substr(260, 5)), testing::IsEmpty());
  EXPECT_THAT(behind("60M20S", aligned + Random(4).bases(20)), testing::IsEmpty());
}

}  // namespace
}  // namespace plait::test
