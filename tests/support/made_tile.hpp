#pragma once
// A tile's reads, made without a file, for tests that run one stage on them.

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "callers/reads/read_set.hpp"
#include "plait/detail/exec/host_executor.hpp"

namespace plait::test {

/// A read before it is added to a tile. Each `with` gives a changed copy.
struct TileRead {
  Read fields;  ///< without its arrays; a name of 0 is replaced by one that no other read has
  std::vector<u32> cigar;
  std::string letters;
  std::vector<u8> quals;

  template <class T>
  [[nodiscard]] TileRead with(T Read::* field, std::type_identity_t<T> value) const {
    TileRead changed = *this;
    changed.fields.*field = value;
    return changed;
  }

  /// `pos` is in the contig, and no gap or clip comes before it in the read.
  [[nodiscard]] TileRead with_base(int pos, char letter, u8 quality = 30) const {
    TileRead changed = *this;
    changed.letters.at(pos - fields.pos) = letter;
    changed.quals.at(pos - fields.pos) = quality;
    return changed;
  }

  [[nodiscard]] TileRead with_qualities(Range offsets, u8 quality) const {
    TileRead changed = *this;
    for (int offset = offsets.begin; offset < offsets.end; ++offset) changed.quals.at(offset) = quality;
    return changed;
  }
};

/// One segment, from 1000 to 1300 of its contig.
class MadeTile {
 public:
  static constexpr int kOrigin = 1000;

  /// It has no repeat, no two equal neighbours, and no six bases twice. From 1120 it reads ATAGC GTCTC ACTAT.
  std::string reference =
      "CATATGAGTCGCGTATGCTACGTGCATGAGACAGTGTCGTATAGAGTGCACTAGTATCAGCGACGCGAGTCACTCGTCAGACGATGACACTACACGCAGA"
      "GTCTACATGACGAGATATCTATAGCGTCTCACTATACTCATCTGCTCAGCTCGCGATGTGATCGCATACGCTCTGATCAGATAGCTGATGCGAGACTGAG"
      "CGCTAGTCGTGATAGTGCTATGACTATCTGTCGATAGACTCTGCACATATCGCTACAGATCGTGTACACTGCGACTACGCACAGTATACATAGATCTGAC";
  std::vector<TileRead> reads;
  Arena memory = host_arena();
  HostExecutor executor{memory};

  void plant(int pos, const std::string& letters) { reference.replace(pos - kOrigin, letters.size(), letters); }

  [[nodiscard]] std::string letters(Range range) const {
    return reference.substr(range.begin - kOrigin, range.length());
  }

  /// An unpaired read with MAPQ 60 and Q30. Its aligned bases are the reference's, and `unaligned` has those that are
  /// inserted or clipped.
  [[nodiscard]] TileRead read(int pos, const std::string& cigar, std::string unaligned = "") const {
    TileRead made;
    made.fields.pos = pos;
    made.fields.mapq = 60;
    std::istringstream text(cigar);
    int length = 0;
    for (char op = 0; text >> length >> op;) {
      made.cigar.push_back((length << 4) | std::string_view("MIDNSHP=X").find(op));
      const bool aligned = is_aligned(op_of(made.cigar.back()));
      if (aligned) made.letters += letters({pos, pos + length});
      if (aligned || op == 'D') pos += length;
      if (op == 'I' || op == 'S') {
        made.letters += unaligned.substr(0, length);
        unaligned.erase(0, length);
      }
    }
    made.quals.assign(made.letters.size(), 30);
    return made;
  }

  void add(const TileRead& read, int copies = 1) { reads.insert(reads.end(), copies, read); }

  /// Adds two mates that face each other, and gives both the name of `left`.
  void add_pair(TileRead left, TileRead right) {
    Read mate = right.fields;
    mate.cigar = right.cigar;
    const std::vector<u8> bases = encode_bases(right.letters);
    mate.bases = bases;
    left.fields.template_length = reads::positions_of(mate, {0, size_of(bases)}, false).end - left.fields.pos;
    right.fields.template_length = -left.fields.template_length;
    left.fields.mate_pos = right.fields.pos;
    right.fields.mate_pos = left.fields.pos;
    left.fields.flags |= flag::kPaired | flag::kMateReverse | flag::kFirstOfPair;
    right.fields.flags |= flag::kPaired | flag::kReverse;
    if (left.fields.name_hash == 0) left.fields.name_hash = new_name();
    right.fields.name_hash = left.fields.name_hash;
    add(left);
    add(right);
  }

  /// Sorts and clips the reads as a loader does. The result is valid until the next call.
  reads::TileReads load() {
    std::ranges::stable_sort(reads, {}, [](const TileRead& read) { return read.fields.pos; });
    ref_ = encode_bases(reference);
    set_.clear();
    for (TileRead& made : reads) {
      if (made.fields.name_hash == 0) made.fields.name_hash = new_name();
      Read read = made.fields;
      read.cigar = made.cigar;
      read.quals = made.quals;
      set_.add(read, "", {ref_, kOrigin}, [&](std::span<u8> bases) {
        std::ranges::transform(made.letters, bases.begin(), encode_base);
        return false;
      });
    }
    segment_ = {kOrigin, whole(ref_), whole(reads)};
    return set_.view({&segment_, 1}, ref_);
  }

 private:
  /// These ascend, and are above those that tests give.
  u64 new_name() { return ++last_name_; }

  u64 last_name_ = 1'000'000;
  std::vector<u8> ref_;
  reads::LoadedSegment segment_;
  reads::ReadSet set_;
};

}  // namespace plait::test
