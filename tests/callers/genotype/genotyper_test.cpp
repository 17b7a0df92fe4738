// The genotyper on likelihoods that are written down, so that its numbers can be worked out.

#include "callers/genotype/genotyper.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "callers/calls/host_records.hpp"
#include "callers/model/error_model.hpp"
#include "callers/records/finishing.hpp"
#include "plait/detail/base/multisets.hpp"
#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Genotyping : public testing::Test {
 protected:
  /// Reads that fit the haplotypes whose bits are set in `fits`, and are 1,000 times less likely on the others.
  void add_reads(int count, u64 fits, u64 covered = ~u64{0}) {
    for (; count > 0; --count) {
      reads.push_back({static_cast<u32>(reads.size()), 0, 60, count % 2 == 0});
      for (int h = 0; h < size_of(haplotypes); ++h) likelihoods.push_back(has_bit(fits, h) ? 1 : 1e-3);
      for (int e = 0; e < size_of(events); ++e) at_events.push_back({20, 30, has_bit(covered, e)});
    }
  }

  std::vector<Variant> call(const genotype::GenotyperSettings& settings = {}, int ploidy = 2) {
    std::vector<Variant> records;
    const model::ErrorModel model(model::default_model(std::array{LibraryName{"a", ""}}));
    cuts = genotype::Genotyper(settings).call({0, 1000, owned, ref, events, haplotypes, reads, likelihoods, at_events},
                                              model.rates_of(0), {ploidy},
                                              [&](genotype::WindowGenotypes& genotyped, Workspace& memory) {
                                                calls::make_records(memory, genotyped, settings, {}, records, nullptr);
                                              });
    records::apply_filters(records, settings.min_quality);
    return records;
  }

  std::vector<u8> ref = encode_bases("ACGTAGCTTCGATCCAGTAC");
  Range owned{0, 20};
  std::vector<Event> events = {Event::snp(4, 2)};
  std::vector<u64> haplotypes = {0, 1};
  std::vector<ReadSummary> reads;
  std::vector<double> likelihoods;
  std::vector<ReadAtEvent> at_events;
  genotype::BudgetCuts cuts;

  /// Takes every read for the sample's own.
  static genotype::GenotyperSettings plain() {
    genotype::GenotyperSettings settings;
    settings.parts.switch_off(model::Part::kForeignReads);
    return settings;
  }
};

TEST_F(Genotyping, GivesBayesPosteriorsAndPriorFreeLikelihoods) {
  add_reads(4, 0b01);
  add_reads(3, 0b10);
  const Variant record = call(plain()).at(0);
  const double floor = std::pow(10, -4.5);
  const double fit = 1 + floor;
  const double misfit = 1e-3 + floor;
  const std::array likelihood = {std::pow(fit, 4) * std::pow(misfit, 3), std::pow((fit + misfit) / 2, 7),
                                 std::pow(fit, 3) * std::pow(misfit, 4)};
  const double prior = 1e-3 * 2 / 3;
  const double total = likelihood[0] + (prior * likelihood[1]) + (prior / 2 * likelihood[2]);
  const auto phred = [](double p) { return -10 * std::log10(p); };
  EXPECT_EQ(record.pos, 1004);
  EXPECT_THAT(record.alleles, ElementsAre("A", "G"));
  EXPECT_NEAR(record.quality, phred(likelihood[0] / total), 1e-9);
  const SampleCall& sample = record.samples.at(0);
  EXPECT_THAT(sample.genotype, ElementsAre(0, 1));
  EXPECT_THAT(sample.allele_depths, ElementsAre(4, 3));
  EXPECT_EQ(sample.quality, std::lround(phred(1 - (prior * likelihood[1] / total))));
  EXPECT_THAT(sample.likelihoods, ElementsAre(std::lround(phred(likelihood[0] / likelihood[1])), 0,
                                              std::lround(phred(likelihood[2] / likelihood[1]))));
}

TEST_F(Genotyping, WritesNothingForReferenceReadsAndFiltersAWeakCall) {
  add_reads(6, 0b01);
  EXPECT_THAT(call(), IsEmpty());
  add_reads(2, 0b10);
  EXPECT_TRUE(call({.min_quality = 10}).at(0).filters.has(VcfFilter::kLowQual));
  add_reads(1, 0b10);
  EXPECT_FALSE(call({.min_quality = 10}).at(0).filters.has(VcfFilter::kLowQual));
}

TEST_F(Genotyping, CountsMatesOnce) {
  add_reads(10, 0b10);
  for (ReadSummary& read : reads) read.fragment /= 2;
  EXPECT_THAT(call().at(0).samples[0].allele_depths, ElementsAre(0, 5));
}

TEST_F(Genotyping, DoesNotTrustReadsBeyondTheirMappingQuality) {
  add_reads(5, 0b01);
  add_reads(5, 0b10);
  const double trusted = call(plain()).at(0).quality;
  for (ReadSummary& read : reads) read.mapq = 20;
  EXPECT_NEAR(call(plain()).at(0).quality, trusted - (5 * 10.3), 1);
}

TEST_F(Genotyping, ReportsOnlyWhatTheWindowOwns) {
  add_reads(10, 0b10);
  owned = {5, 20};
  EXPECT_THAT(call(), IsEmpty());
}

TEST_F(Genotyping, JoinsAllelesOfOnePositionInOneRecord) {
  events = {insertion(5, "T"), Event::deletion(5, 2)};
  haplotypes = {0, 1, 2};
  add_reads(10, 0b010);
  add_reads(12, 0b100);
  const Variant record = call().at(0);
  EXPECT_THAT(record.alleles, ElementsAre("AGC", "ATGC", "A"));
  EXPECT_THAT(record.samples[0].genotype, ElementsAre(1, 2));
  EXPECT_THAT(record.samples[0].allele_depths, ElementsAre(0, 10, 12));
  EXPECT_EQ(record.samples[0].likelihoods.at(4), 0);
  EXPECT_THAT(record.info.mleac, ElementsAre(1, 1));
}

TEST_F(Genotyping, PhasesOnlyWhatAFragmentLinks) {
  events = {Event::snp(4, 2), Event::snp(12, 0)};
  haplotypes = {0, 1, 2, 3};
  add_reads(8, 0b1010, 0b01);
  add_reads(8, 0b0101, 0b01);
  add_reads(8, 0b1100, 0b10);
  add_reads(8, 0b0011, 0b10);
  for (const Variant& record : call()) EXPECT_FALSE(record.samples[0].phase_set.has_value());
  add_reads(2, 0b0010);
  const std::vector<Variant> records = call();
  EXPECT_THAT(records.at(0).samples[0].genotype, ElementsAre(0, 1));
  EXPECT_THAT(records.at(1).samples[0].genotype, ElementsAre(1, 0));
  EXPECT_EQ(records[1].samples[0].phase_set, 1004);
}

TEST_F(Genotyping, TakesAnyPloidy) {
  add_reads(25, 0b01);
  add_reads(75, 0b10);
  EXPECT_THAT(call({}, 1).at(0).samples[0].genotype, ElementsAre(1));
  const SampleCall tetraploid = call({}, 4).at(0).samples[0];
  EXPECT_THAT(tetraploid.genotype, ElementsAre(0, 1, 1, 1));
  EXPECT_EQ(tetraploid.likelihoods.size(), 5);
  EXPECT_EQ(std::ranges::count(call({}, 20).at(0).samples[0].genotype, 1), 15);
}

TEST_F(Genotyping, HasTheRightPriorsUpToTheHighestPloidy) {
  add_reads(1000, 0b01);
  add_reads(450, 0b10);
  for (int ploidy = kMaxPloidy - 4; ploidy <= kMaxPloidy; ++ploidy)
    EXPECT_NEAR(std::ranges::count(call({}, ploidy).at(0).samples[0].genotype, 1), ploidy * 450.0 / 1450, 1) << ploidy;
}

TEST_F(Genotyping, GivesAHaploidTheHaplotypeOfMostFragmentsHoweverManyAltsTheOtherHas) {
  events = {Event::snp(0, 1), Event::snp(4, 2), Event::snp(8, 0), Event::snp(12, 0), Event::snp(16, 0)};
  haplotypes = {0, 0b11111};
  const auto records_of = [&](int alts) {
    reads.clear();
    likelihoods.clear();
    at_events.clear();
    add_reads(alts, 0b10);
    add_reads(200 - alts, 0b01);
    std::ranges::replace(likelihoods, 1e-3, 1e-15);
    return call({}, 1);
  };
  for (const int alts : {80, 120}) {
    const std::vector<Variant> records = records_of(alts);
    ASSERT_EQ(records.size(), 5);
    for (const Variant& record : records) EXPECT_EQ(record.passes(), alts > 100) << alts;
  }
}

TEST_F(Genotyping, TakesAFewReadsForForeignButKeepsPlAndQd) {
  add_reads(10, 0b10);
  add_reads(30, 0b01);
  const Variant weighed = call().at(0);
  const Variant unweighed = call(plain()).at(0);
  EXPECT_LT(weighed.quality, unweighed.quality - 10);
  EXPECT_EQ(weighed.samples[0].likelihoods, unweighed.samples[0].likelihoods);
  EXPECT_EQ(weighed.info.quality_by_depth, unweighed.info.quality_by_depth);
  add_reads(30, 0b01);
  const std::vector<Variant> records = call();
  ASSERT_EQ(records.size(), 1);
  EXPECT_TRUE(records[0].filters.has(VcfFilter::kLowFraction));
  EXPECT_TRUE(call(plain()).at(0).passes());
}

TEST_F(Genotyping, TakesPoorBasesOnOneStrandOrAtReadEndsForErrorsButNotCleanOnes) {
  add_reads(12, 0b10);
  add_reads(30, 0b01);
  const auto call_with = [&](u8 quality, bool one_strand, u16 end_distance) {
    for (int read = 0; read < 12; ++read) {
      reads[read].reverse = one_strand || read % 2 == 0;
      at_events[read] = {end_distance, quality, true};
    }
    return call().at(0);
  };
  EXPECT_TRUE(call_with(15, false, 20).passes());
  EXPECT_TRUE(call_with(15, true, 20).filters.has(VcfFilter::kSharedError));
  EXPECT_TRUE(call_with(15, false, 3).filters.has(VcfFilter::kSharedError));
  EXPECT_TRUE(call_with(35, true, 3).passes());
}

TEST_F(Genotyping, PastTheBudgetGoesSiteBySiteAndCutsAlleles) {
  events = {Event::snp(4, 2), Event::snp(8, 0), Event::snp(12, 0)};
  haplotypes = {0, 1, 2, 3, 4, 5, 6, 7};
  add_reads(60, bit(0));
  add_reads(20, bit(1));
  add_reads(120, bit(6));
  std::vector<i64> copies;
  for (const Variant& record : call({}, 20)) copies.push_back(std::ranges::count(record.samples[0].genotype, 1));
  EXPECT_THAT(copies, ElementsAre(2, 12, 12));
  EXPECT_TRUE(cuts.site_by_site);
  EXPECT_FALSE(cuts.alleles);

  events.clear();
  for (int length = 1; length <= 7; ++length) events.push_back(insertion(5, std::string(length, 'T')));
  haplotypes = {0, 1, 2, 4, 8, 16, 32, 64};
  reads.clear();
  likelihoods.clear();
  at_events.clear();
  for (int h = 0; h < 8; ++h) add_reads(10 + (5 * h), bit(h));
  EXPECT_THAT(call({}, 20).at(0).alleles, ElementsAre("A", "ATTTT", "ATTTTT", "ATTTTTT", "ATTTTTTT"));
  EXPECT_TRUE(cuts.alleles);
}

TEST_F(Genotyping, KeepsLikelihoodsApartFromPriors) {
  add_reads(2, 0b01);
  add_reads(1, 0b10);
  Arena arena = host_arena();
  Workspace memory(arena);
  const SerialLanes lanes;
  const ScoredWindow window{0, 1000, owned, ref, events, haplotypes, reads, likelihoods, at_events};
  const fragments::Fragments fragments(lanes, memory, window, true);
  const fragments::HaplotypeGenotypes genotypes(lanes, memory, 2, 2);
  std::vector<Wide> of_genotypes(genotypes.count());
  fragments::genotype_likelihoods(lanes, memory, fragments, genotypes, of_genotypes);
  std::vector<double> log10s(genotypes.count());
  std::ranges::transform(of_genotypes, log10s.begin(), &Wide::log10);
  // Each read has 1 on its own haplotype, 0.001 on the other, and a half on a heterozygote.
  EXPECT_THAT(log10s, testing::Pointwise(testing::DoubleNear(0.05), {-3.0, 3 * std::log10(0.5), -6.0}));

  const std::array rare = {Wide(1), Wide(1e-3), Wide(5e-4)};
  EXPECT_EQ(genotype::GenotypePosteriors(lanes, memory, rare.data(), of_genotypes).likeliest(), 0);
  const std::array common = {Wide(0.25), Wide(0.5), Wide(0.25)};
  EXPECT_EQ(genotype::GenotypePosteriors(lanes, memory, common.data(), of_genotypes).likeliest(), 1);
}

TEST(Multisets, ComeInVcfOrder) {
  std::vector<std::vector<int>> all;
  std::vector<int> set(3);
  for (bool more = true; more; more = next_multiset(set, 3)) {
    EXPECT_EQ(multiset_index(set), size_of(all));
    EXPECT_EQ(unsorted_index(3, [&](int i) { return set[(i + 1) % 3]; }), size_of(all));
    all.push_back(set);
  }
  const std::vector<std::vector<int>> expected = {{0, 0, 0}, {0, 0, 1}, {0, 1, 1}, {1, 1, 1}, {0, 0, 2},
                                                  {0, 1, 2}, {1, 1, 2}, {0, 2, 2}, {1, 2, 2}, {2, 2, 2}};
  EXPECT_EQ(all, expected);
  EXPECT_EQ(multiset_count(8, 20), 888'030);
  EXPECT_DOUBLE_EQ(combinations(64, 32), 1'832'624'140'942'590'534.0);
}

TEST(Conflicts, MarksRecordsThatDoNotFitTheDeletionsBeforeThem) {
  const auto record = [](int pos, std::vector<std::string> alleles, std::vector<int> genotype) {
    Variant variant;
    variant.pos = pos;
    variant.alleles = std::move(alleles);
    variant.samples.emplace_back().genotype = std::move(genotype);
    return variant;
  };
  std::vector records = {record(10, {"ACGTA", "A"}, {0, 1}), record(11, {"C", "T", "*"}, {1, 2}),
                         record(14, {"A", "T"}, {1, 1}), record(15, {"G", "T"}, {1, 1}),
                         record(16, {"G", "T", "*"}, {1, 2})};
  records::apply_filters(records, 0);
  std::vector<bool> marked;
  marked.reserve(records.size());
  for (const Variant& variant : records) marked.push_back(variant.filters.has(VcfFilter::kConflict));
  EXPECT_THAT(marked, ElementsAre(false, false, true, false, true));
}

}  // namespace
}  // namespace plait::test
