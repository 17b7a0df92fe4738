// What matches, and what each call counts as.

#include <gmock/gmock.h>

#include <fstream>

#include "tests/support/comparing.hpp"

namespace plait::test {
namespace {

using namespace compare;
using eval::Evaluation;
using testing::ElementsAre;

class Eval : public testing::Test, public Comparison {  // NOLINT(misc-multiple-inheritance): a fixture
 protected:
  //                   1        10        20        30        40        50
  Eval() : Comparison("GATCGTACGCAAAAAAAAGTCGATCACACACACACATGGCTTAGCATCGG" + Random(1).bases(200)) {}

  /// The same whichever is the truth.
  u64 errors(const Lines& one, const Lines& other) {
    const u64 forward = totals(run(one, other)).errors();
    EXPECT_EQ(totals(run(other, one)).errors(), forward);
    return forward;
  }

  static int stratum(const Evaluation& evaluation, const std::string& name) {
    return static_cast<int>(std::ranges::find(evaluation.strata, name, &Stratum::name) - evaluation.strata.begin());
  }
};

TEST_F(Eval, MatchesOtherSpellings) {
  EXPECT_EQ(errors({"10 CA C 0/1"}, {"17 AA A 1/0"}), 0);
  EXPECT_EQ(errors({"24 T TCA 1/1"}, {"31 C CAC 1|1"}), 0);
  EXPECT_EQ(errors({"10 CAA C 0/1"}, {"10 CA C 0/1", "15 AA A 0/1"}), 0);
  EXPECT_EQ(errors({"3 TCG ACT 0/1"}, {"3 T A 0/1", "5 G T 0/1"}), 0);
  EXPECT_EQ(errors({"3 T A,G 1/2"}, {"3 T A 0/1", "3 T G 1/0"}), 0);
  EXPECT_EQ(errors({"10 CAA CA,C 1/2"}, {"10 CA C ./1", "10 CAA C 1/."}), 0);
  EXPECT_EQ(errors({"3 T A 1/1"}, {"3 t c,a 2/2"}), 0);
  EXPECT_EQ(errors({"1 GA A 1/1"}, {"1 GAT AT 1/1"}), 0);
}

TEST_F(Eval, MatchesOverlappingRecordsOnOneHaplotype) {
  EXPECT_EQ(errors({"5 GTA C 1/1"}, {"5 G C 1/1", "5 GTA G 1/1"}), 0);
  EXPECT_EQ(errors({"5 GTA C 1/1"}, {"5 GTA G 1/1", "5 G C 1/1"}), 0);
  EXPECT_EQ(errors({"3 TCGTA TCGTG 1/1", "4 C G 1/1"}, {"4 CGTA GGTG 1/1"}), 0);
  EXPECT_EQ(errors({"17 AA A 1/1", "18 A T 1/1"}, {"17 AA T 1/1"}), 0);
}

TEST_F(Eval, TakesSpanningDeletionsAndHaploidCalls) {
  EXPECT_EQ(errors({"3 TCGT T 0/1", "5 G A 0/1"}, {"3 TCGT T 0|1", "5 G A,* 1|2"}), 0);
  EXPECT_EQ(errors({"3 TCGT T 1/1"}, {"3 TCGT T 1/1", "5 G * 1/1"}), 0);
  EXPECT_EQ(errors({"3 T A 1"}, {"3 T A 1/1"}), 0);
  EXPECT_EQ(errors({"3 T A 1"}, {"3 T A 0/1"}), 2);
}

TEST_F(Eval, PrefersTheLargestSets) {
  run({"10 CA C 1/1", "14 AA A 1/1"}, {"10 CA C 1/1", "14 AAA A 1/1"});
  EXPECT_THAT(verdicts(kTruth), ElementsAre("10:TP:gm", "14:TP:gm"));
  EXPECT_THAT(verdicts(kQuery), ElementsAre("10:FP:.", "14:TP:gm"));
}

TEST_F(Eval, CallsThatCancelAreNotTrue) {
  EXPECT_EQ(errors({"3 T A 1/1"}, {"3 T A 1/1", "10 CA C 1/1", "15 A AA 1/1"}), 2);
}

TEST_F(Eval, TellsWrongGenotypesFromWrongAlleles) {
  const Counts counts =
      totals(run({"3 T A 0/1", "10 CA C 1/1", "44 G A 0/1"}, {"3 T A 1/1", "16 AA A 0/1", "44 G T 0/1"}));
  EXPECT_THAT(verdicts(kTruth), ElementsAre("3:FN:am", "10:FN:am", "44:FN:lm"));
  EXPECT_THAT(verdicts(kQuery), ElementsAre("3:FP:am", "16:FP:am", "44:FP:lm"));
  EXPECT_EQ(std::tuple(counts.query_fp.all, counts.wrong_genotype, counts.wrong_allele), std::tuple(3, 2, 1));
  run({"3 T A 0/1"}, {"44 G T 0/1"});
  EXPECT_THAT(verdicts(kQuery), ElementsAre("44:FP:."));
}

TEST_F(Eval, AMatchAcrossAConfidentEdgeGoesByTheTruth) {
  options.confident = folder.write("left.bed", "c\t0\t13\n");
  run({"10 CA C 0/1", "44 G A 0/1"}, {"17 AA A 0/1", "45 C T 0/1"});
  EXPECT_THAT(verdicts(kTruth), ElementsAre("10:TP:gm", "44:UNK:lm"));
  EXPECT_THAT(verdicts(kQuery), ElementsAre("17:TP:gm", "45:UNK:lm"));
  run({"17 AA A 0/1"}, {"10 CA C 0/1"});
  EXPECT_THAT(verdicts(kQuery), ElementsAre("10:UNK:gm"));
}

TEST_F(Eval, APaddingBaseIsNotWhatMakesACallConfident) {
  options.confident = folder.write("a.bed", "c\t2\t5\n");
  run({"44 G A 0/1"}, {"2 A AG 0/1", "2 AT A 0/1", "4 C CA 0/1", "5 GT G 0/1", "5 G GC 0/1", "5 G C 0/1"});
  EXPECT_THAT(verdicts(kQuery), ElementsAre("2:UNK:.", "2:FP:.", "4:FP:.", "5:UNK:.", "5:UNK:.", "5:FP:."));
}

TEST_F(Eval, TargetsSelectRecordsButDoNotCutMatches) {
  const Lines truth = {"3 T A 0/1", "10 CA C 0/1", "38 GGCTT G 0/1"};
  options.locations = {"c:5-12"};
  run(truth, {"17 AA A 0/1", "44 G A 0/1/1"});
  EXPECT_THAT(verdicts(kTruth), ElementsAre("10:TP:gm"));
  EXPECT_THAT(verdicts(kQuery), ElementsAre("17:TP:gm"));
  options.locations.clear();
  options.targets = folder.write("t.bed", "c\t39\t45\n");
  EXPECT_EQ(totals(run(truth, truth)).truth().all, 0);
  std::swap(options.targets, options.restriction);
  EXPECT_EQ(totals(run(truth, truth)).truth().all, 1);
}

TEST_F(Eval, PassIsAComparisonOfItsOwn) {
  const Lines truth = {"3 TCG ACT 0/1", "44 G A 0/1 . bad"};
  const Lines query = {"3 T A 0/1", "5 G T 0/1 5 low"};
  const Evaluation both = run(truth, query);
  EXPECT_EQ(both.tally.of(kAll, kSnp).errors(), 0);
  EXPECT_EQ(both.tally.of(kPass, kSnp).errors(), 2);
  options.pass_only = true;
  EXPECT_EQ(run(truth, query).tally.of(kAll, kSnp).errors(), 2);
}

TEST_F(Eval, PassesOverReferenceBlocksAndCountsSymbolicCalls) {
  const Evaluation evaluation =
      run({"3 T A 0/1"}, {"1 G <NON_REF> 0/0", "3 T A,<NON_REF> 0/1", "4 C . ./.", "6 T <DEL> 0/1", "9 G <*> 0/1"});
  EXPECT_EQ(totals(evaluation).errors(), 0);
  EXPECT_EQ(totals(evaluation).query().all, 1);
  EXPECT_EQ(evaluation.sets[kQuery].symbolic, 1);
}

TEST_F(Eval, CountsSwitchesWithinPhaseSets) {
  const auto switches = [&](const Lines& query) {
    const Evaluation evaluation = run({"3 T A 0|1", "5 G T 0|1", "10 CA C 1|0", "44 G A 0|1", "46 A C 1|1"}, query);
    return std::to_string(evaluation.tally.switches) + "/" + std::to_string(evaluation.tally.phased_pairs);
  };
  EXPECT_EQ(switches({"3 T A 1|0", "5 G T 1|0", "17 AA A 0|1", "44 G A 1|0", "46 A C 1|1"}), "0/3");
  EXPECT_EQ(switches({"3 T A 0|1", "5 G T 1|0", "17 AA A 0|1", "44 G A 0|1"}), "2/3");
  EXPECT_EQ(switches({"3 T A 0|1", "5 G T 0/1", "17 AA A 0|1"}), "1/1");
  EXPECT_EQ(switches({"3 T A 0|1 . . 3", "5 G T 1|0 . . 5", "17 AA A 1|0 . . 3", "44 G A 1|0 . . 5"}), "0/2");
  EXPECT_EQ(switches({"3 TCG ACG,TCT 1|2", "44 G A 0/1"}), "0/0");
}

TEST_F(Eval, CountsNoSwitchWhereEitherPhaseReplays) {
  const Evaluation evaluation = run({"3 T A 0|1", "10 CA C 0|1", "15 AA A 1|0", "44 G A 0|1"},
                                    {"3 T A 1|0", "11 AA A 1|0", "14 AA A 0|1", "44 G A 1|0"});
  EXPECT_EQ(totals(evaluation).errors(), 0);
  EXPECT_GT(evaluation.tally.phased_pairs, 0);
  EXPECT_EQ(evaluation.tally.switches, 0);
}

TEST_F(Eval, CountsByKindAndRepeat) {
  const Lines calls = {"3 T C 0/1", "5 G T 1/1", "17 AA A 0/1", "24 T TCACACA 0/1", "44 GC A 0/1"};
  const Evaluation evaluation = run(calls, calls);
  const Records snps = evaluation.tally.of(kPass, kSnp).truth();
  EXPECT_EQ(std::tuple(snps.transitions, snps.transversions, snps.het, snps.hom_alt), std::tuple(1, 1, 1, 1));
  for (const auto& [name, subtype] : {std::pair("homopolymer_7_11", Subtype::kD1),
                                      {"tandem_repeat_10_19", Subtype::kI6},
                                      {"no_repeat", Subtype::kC1}}) {
    EXPECT_EQ(evaluation.tally.of(kPass, kIndel, stratum(evaluation, name)).truth().all, 1) << name;
    EXPECT_EQ(evaluation.tally.of(kPass, subtype, stratum(evaluation, name)).query_tp.all, 1) << name;
  }
}

TEST_F(Eval, AddingAStratumChangesNoOther) {
  const auto extended = [&](const std::string& table) {
    options.strata_table = folder.write("strata.tsv", table);
    const Evaluation evaluation = run({"3 T A 0/1", "10 CA C 0/1", "44 G A 0/1"}, {"17 AA A 0/1", "44 G A 0/1"});
    EXPECT_EQ(totals(evaluation, stratum(evaluation, "left")).truth_fn.all, 1);
    EXPECT_EQ(totals(evaluation, stratum(evaluation, "left")).truth_tp.all, 1);
    EXPECT_EQ(evaluation.strata.at(stratum(evaluation, "left")).bases, 13);
    return split(read_file(folder / "out.extended.csv"), '\n');
  };
  folder.write("left.bed", "c\t0\t13\nchrUn\t0\t5\n");
  folder.write("middle.bed", "c\t12\t44\n");
  const Lines before = extended("left\tleft.bed\n");
  Lines after = extended("middle\tmiddle.bed\r\nleft\tleft.bed\r\n");
  EXPECT_GT(std::erase_if(after, [](const std::string& row) { return row.find(",middle,") != std::string::npos; }), 0);
  EXPECT_EQ(after, before);
}

TEST_F(Eval, ACurveDropsATruthCallWithItsWeakestPart) {
  const Evaluation evaluation =
      run({"3 TCG ACT 0/1", "44 G A 0/1"}, {"3 T A 0/1 50", "5 G T 0/1 12", "40 C T 0/1 20", "44 G A 0/1 30"});
  std::vector<std::tuple<float, u64, u64>> points;
  for (const CurvePoint& point : evaluation.tally.curve(kPass, kSnp)) {
    points.emplace_back(point.threshold, point.counts.truth_fn.all, point.counts.query_fp.all);
  }
  EXPECT_THAT(points,
              ElementsAre(std::tuple(50, 2, 0), std::tuple(30, 1, 0), std::tuple(20, 1, 1), std::tuple(12, 0, 1)));
  const CalibrationBin& twenties = evaluation.tally.claims[kQuality][2];
  EXPECT_EQ(std::pair(twenties.calls, twenties.wrong), std::pair(u64{1}, u64{1}));
  EXPECT_NEAR(twenties.claimed, 0.01, 1e-9);
}

TEST(Estimates, HaveWilsonIntervals) {
  const Estimate share = estimate(81, 263).value_or(Estimate{});
  EXPECT_NEAR(share.low, 0.2553, 1e-4);
  EXPECT_NEAR(share.high, 0.3662, 1e-4);
  Counts counts;
  EXPECT_FALSE(counts.f1());
  counts.truth_fn.all = 10;
  EXPECT_EQ(counts.f1().value_or(Estimate{1}).value, 0);
  counts.truth_tp.all = counts.query_tp.all = 90;
  const Estimate f1 = counts.f1().value_or(Estimate{});
  EXPECT_NEAR(f1.value, 180.0 / 190, 1e-9);
  EXPECT_NEAR(f1.low, 2 * 0.82563 / 1.82563, 1e-4);
}

TEST(EvalOfATangle, IsCountedAndStillMatchesItself) {
  Comparison comparison("C" + std::string(400, 'A') + "C");
  Lines calls;
  for (int pos = 2; pos < 380; pos += 9)
    calls.push_back(std::to_string(pos) + " A " + std::string(2 + (pos * pos % 61), 'A') + " 0/1");
  const Evaluation evaluation = comparison.run(calls, calls);
  EXPECT_EQ(evaluation.tally.complex_clusters, 1);
  EXPECT_EQ(evaluation.tally.complex_records, 2 * calls.size());
  EXPECT_EQ(totals(evaluation).truth_tp.all, calls.size());
  EXPECT_EQ(totals(evaluation).errors(), 0);
}

TEST(EvalOnRealCalls, CountsWhatVcfevalCounts) {
  SKIP_WITHOUT_REAL_DATA();
  std::ifstream table(real_data_folder() / "vcfeval.tsv");
  std::string set;
  std::getline(table, set);
  int rows = 0;
  std::array<u64, 4> expected{};
  for (std::string calls; table >> set >> calls >> expected[0] >> expected[1] >> expected[2] >> expected[3]; ++rows) {
    const Counts counts = totals(score(real_data_folder() / set, real_data_folder() / set / calls));
    EXPECT_EQ(counts.truth_fn.all, expected[0] + expected[2]) << set << " " << calls;
    EXPECT_EQ(counts.query_fp.all, expected[1] + expected[3]) << set << " " << calls;
  }
  EXPECT_GT(rows, 0);
}

}  // namespace
}  // namespace plait::test
