// Seeded properties of the comparison: spelling never matters, sequence always does, and no larger match exists.

#include <algorithm>
#include <map>

#include "src/compare/matcher.hpp"
#include "tests/support/comparing.hpp"
#include "tests/support/program.hpp"

namespace plait::test {
namespace {

/// One record: `range` becomes `alleles[copy]` on each chromosome.
struct Spelling {
  Range range;
  std::array<std::string, 2> alleles;
};

using Spellings = std::vector<Spelling>;

class Speller {
 public:
  explicit Speller(u64 seed) : random(seed), ref(random_reference(random, 6000)) {
    for (const PlantedVariant& variant : random_variants(random, ref, 25)) {
      Spelling& spelling = original.emplace_back(unchanged({variant.pos, variant.pos + variant.removed}));
      for (const int copy : {0, 1}) {
        if (has_bit(variant.copies, copy)) spelling.alleles[copy] = variant.added;
      }
    }
  }

  Spellings respelt() {
    Spellings all;
    for (std::size_t index = 0; index < original.size(); ++index) {
      Spelling next = original[index];
      const int room = index + 1 < original.size() ? original[index + 1].range.begin - 2 : size_of(ref);
      for (int steps = random.between(0, 30); steps > 0 && next.range.end < room; --steps) shift(next);
      if (!all.empty() && next.range.begin - all.back().range.end < 30 && random.chance(0.5)) {
        merge(all.back(), next);
      } else if (random.chance(0.4)) {
        split_into(all, next);
      } else {
        all.push_back(next);
      }
    }
    return all;
  }

  /// A base more or another one, or the other zygosity.
  void spoil(Spelling& spelling) {
    const std::string same = unchanged(spelling.range).alleles[0];
    const int copy = spelling.alleles[0] == same ? 1 : 0;
    std::string& allele = spelling.alleles[copy];
    if (random.chance(0.5)) {
      spelling.alleles[1 - copy] = spelling.alleles[1 - copy] == allele ? same : allele;
    } else if (allele.empty() || random.chance(0.5)) {
      allele += random.base();
    } else {
      allele.back() = random.other_base(allele.back());
    }
  }

  Lines records(Spellings spellings, bool phased) {
    std::ranges::stable_sort(spellings, {}, [](const Spelling& s) { return s.range.begin; });
    Lines lines;
    for (Spelling& spelling : spellings) {
      if (!phased && random.chance(0.5)) std::swap(spelling.alleles[0], spelling.alleles[1]);
      const char anchor = ref[spelling.range.begin - 1];
      const std::string same = unchanged(spelling.range).alleles[0];
      const auto& [first, second] = spelling.alleles;
      lines.push_back(std::to_string(spelling.range.begin) + " " + anchor + same + " " + anchor + first + "," + anchor +
                      second + (first == same ? " 0" : " 1") + (phased ? "|" : "/") + (second == same ? "0" : "2"));
    }
    return lines;
  }

  Random random;
  std::string ref;
  Spellings original;

 private:
  [[nodiscard]] Spelling unchanged(Range range) const {
    const std::string bases = ref.substr(range.begin, range.length());
    return {range, {bases, bases}};
  }

  /// One base to the right, if that spells the same.
  void shift(Spelling& spelling) const {
    Spelling moved{spelling.range.shifted(1), spelling.alleles};
    for (std::string& allele : moved.alleles) {
      allele += ref[spelling.range.end];
      if (allele[0] != ref[spelling.range.begin]) return;
      allele.erase(0, 1);
    }
    spelling = moved;
  }

  void merge(Spelling& left, const Spelling& right) const {
    const Spelling between = unchanged({left.range.end, right.range.begin});
    for (const int copy : {0, 1}) left.alleles[copy] += between.alleles[copy] + right.alleles[copy];
    left.range.end = right.range.end;
  }

  /// Into a record for each chromosome, or for each half.
  void split_into(Spellings& all, const Spelling& whole) {
    std::array parts = {whole, whole};
    if (random.chance(0.5)) {
      for (const int copy : {0, 1}) parts[copy].alleles[1 - copy] = unchanged(whole.range).alleles[0];
    } else {
      parts[0].range.end = parts[1].range.begin = whole.range.begin + (whole.range.length() / 2);
      for (const int copy : {0, 1}) {
        parts[0].alleles[copy].resize(whole.alleles[copy].size() / 2);
        parts[1].alleles[copy].erase(0, whole.alleles[copy].size() / 2);
      }
    }
    for (const Spelling& part : parts) {
      if (part.alleles != unchanged(part.range).alleles) all.push_back(part);
    }
  }
};

TEST(EvalProperties, ARespeltSetScoresPerfectlyAndASpoiltOneNever) {
  for (u64 seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Speller speller(seed);
    Comparison comparison(speller.ref);
    const Lines truth = speller.records(speller.original, true);
    const Spellings respelt = speller.respelt();
    const eval::Evaluation evaluation = comparison.run(truth, speller.records(respelt, seed % 3 == 0));
    ASSERT_EQ(totals(evaluation).errors(), 0)
        << shell("gzip -dc " + comparison.folder / "out.vcf.gz | grep -C1 :F[NP]:").out;
    ASSERT_EQ(totals(evaluation).truth_tp.all, truth.size());
    ASSERT_EQ(totals(evaluation).query_tp.all, respelt.size());
    for (int round = 0; round < 4; ++round) {
      Spellings spoilt = respelt;
      speller.spoil(spoilt[speller.random.between(0, size_of(spoilt) - 1)]);
      ASSERT_GT(totals(comparison.run(truth, speller.records(spoilt, false))).errors(), 0);
    }
  }
}

/// For each pair of sequences that some of the calls replay into, the most calls that do.
std::map<std::array<std::string, 2>, int> replays_of(const std::string& ref, std::span<const compare::Entry> entries) {
  std::map<std::array<std::string, 2>, int> most;
  for (int choice = 0; choice < std::pow(3, entries.size()); ++choice) {
    std::array<std::string, 2> spelt;
    std::array<int, 2> used{};
    int calls = 0;
    int rest = choice;
    for (const compare::Entry& entry : entries) {
      const int way = std::exchange(rest, rest / 3) % 3;
      calls += way > 0 ? 1 : 0;
      for (int copy = 0; copy < 2 && way > 0; ++copy) {
        if (entry.call->genotype[way == 1 ? copy : 1 - copy] == 0) continue;
        spelt[copy].append(ref.substr(used[copy], entry.call->pos - used[copy])).append(entry.call->allele(1));
        used[copy] = entry.call->ref_range().end;
      }
    }
    for (const int copy : {0, 1}) spelt[copy] += ref.substr(used[copy]);
    most[spelt] = std::max(most[spelt], calls);
  }
  return most;
}

// Insertions cannot cancel, so the rule against matches of one side alone plays no part.
TEST(EvalProperties, NoLargerMatchExists) {
  int matched = 0;
  for (u64 seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    const std::string unit = random.bases(random.between(1, 2));
    const compare::RefText ref{tandem(unit, 12) + "G" + tandem(unit, 11), 0};
    std::array<std::string, 8> texts;
    std::array<compare::Call, 8> calls;
    std::vector<compare::Entry> entries;
    for (int index = 0; index < 8; ++index) {
      compare::Call& call = calls[index];
      call.pos = (6 * (index % 4)) + random.between(0, 5);
      const std::string added = tandem(unit + unit, 6).substr((call.pos + 1) % 2, random.between(1, 4));
      texts[index] = std::string(2, ref.letters[call.pos]) + added;
      call.text = texts[index].data();
      call.lengths = {1, static_cast<u32>(1 + added.size()), 0};
      call.genotype = {static_cast<u8>(random.chance(0.3) ? 1 : 0), 1};
      entries.push_back({&call, index < 4 ? compare::kTruth : compare::kQuery});
    }
    const auto query = replays_of(ref.letters, std::span(entries).last(4));
    int best = 0;
    for (const auto& [spelt, count] : replays_of(ref.letters, std::span(entries).first(4))) {
      if (query.contains(spelt)) best = std::max(best, count + query.at(spelt));
    }
    std::ranges::sort(entries, {}, [](const compare::Entry& entry) { return entry.call->pos; });
    compare::match(entries, ref, compare::MatchLevel::kGenotype);
    ASSERT_EQ(std::ranges::count_if(entries, &compare::Entry::matched), best) << seed;
    matched += best;
  }
  EXPECT_GT(matched, 3000);
}

}  // namespace
}  // namespace plait::test
