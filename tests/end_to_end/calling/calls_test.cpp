// From simulated reads to records, for variants whose right record is known.

#include <gmock/gmock.h>

#include "tests/support/comparing.hpp"
#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Calls, TheSampleIsWhatTheGeneratorMakes) {
  const TemporaryFolder folder;
  bundled_sample().write(folder.path());
  for (const char* name : {"ref.fa", "truth.vcf", "confident.bed"}) {
    EXPECT_EQ(read_file(folder / name), read_file(sample_folder() / name)) << name;
  }
  EXPECT_EQ(call(options_for(folder.path())), call(options_for(sample_folder())));
}

// A commit that changes expected.vcf says why.
TEST_F(Calls, TheSampleGivesItsTruthAndItsExpectedRecords) {
  const Lines records = call(options_for(sample_folder()));
  EXPECT_EQ(passing(records), planted(bundled_sample()));
  EXPECT_EQ(records, read_records(sample_folder() / "expected.vcf"));
}

TEST_F(Calls, AtBothEndsOfAContig) {
  contig.variants = {snp(0, 3), snp(2999, 1)};
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
}

TEST_F(Calls, AnIndelAtAContigsFirstBaseTakesTheBaseAfterIt) {
  contig.bases.replace(0, 16, "AAAAAAAAAAAAAAAC");
  data.contigs = {contig};
  for (int read = 0; read < 20; ++read) {
    data.reads.push_back({"r" + std::to_string(read), 0, "c", 0, 60, "14M2I86M", -1, 0,
                          "AA" + contig.bases.substr(0, 100), std::string(102, 'F'), "S", ""});
  }
  EXPECT_THAT(passing(call(data)), ElementsAre("1 A AAA 1/1"));
}

TEST_F(Calls, LongIndelsThatOnlySoftClipsShow) {
  library.max_gap = 20;
  library.depth = 40;
  contig.bases = random.bases(8000);
  contig.variants = {deletion(1000, 50, 1), deletion(2000, 150, 2), insertion(3000, random.bases(50), 1),
                     insertion(4000, random.bases(120), 3), insertion(5000, contig.bases.substr(5000, 70), 2)};
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
}

TEST_F(Calls, ASnpBesideARepeatThatDefeatsAssembly) {
  contig.bases.replace(1000, 90, tandem("AC", 90));
  contig.variants = {snp(1093, 1)};
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
}

TEST_F(Calls, NearbyHetsArePhasedAsPlanted) {
  contig.variants = {snp(1000, 1), snp(1010, 2), snp(1020, 3), deletion(1040, 3, 1), snp(2000, 2)};
  Lines calls;
  for (const std::string& line : run()) calls.push_back(Record(line).format("GT") + " " + Record(line).format("PS"));
  EXPECT_THAT(calls, ElementsAre("0|1 1001", "1|0 1001", "1/1 ", "0|1 1001", "0/1 "));
}

TEST_F(Calls, DenseVariantsAcrossManyWindows) {
  for (int pos = 500; pos < 2500; pos += random.between(8, 30))
    contig.variants.push_back(snp(pos, random.between(1, 3)));
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
}

TEST_F(Calls, AdapterMakesNoCallAndOverlappingMatesCountOnce) {
  library.min_fragment = 90;
  library.max_fragment = 90;
  library.errors = false;
  library.depth = 100;
  options.parts.switch_off(model::Part::kPcrDuplicates);
  contig.variants = {snp(1500, 3)};
  const Lines records = run();
  ASSERT_EQ(records.size(), 1);
  const auto fragments = std::ranges::count_if(data.reads, [](const SimulatedRead& read) {
    return read.template_length > 0 && Range{read.pos, read.pos + read.template_length}.contains(1500);
  });
  EXPECT_EQ(Record(records[0]).format("AD"), "0," + std::to_string(fragments));
}

TEST_F(Calls, GreatDepthIsCappedAndLosesNoCall) {
  library.depth = 3000;
  contig.bases.resize(800);
  contig.variants = {snp(300, 1), deletion(500, 4, 2)};
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
  EXPECT_THAT(std::stoi(Record(records.at(0)).info("DP")), testing::AllOf(testing::Gt(100), testing::Lt(400)));
}

TEST_F(Calls, ASoftClipThatRunsOffTheContig) {
  contig.variants = {snp(30, 3), snp(2970, 3)};
  data.add(random, contig, library);
  for (SimulatedRead& read : data.reads) {
    const bool at_start = read.pos == 0;
    if (read.cigar != "150M" || (!at_start && read.pos != 2850)) continue;
    read.bases.insert(at_start ? 0 : 150, "GATTACAGATTACAGGCCTT");
    read.quals += std::string(20, 'F');
    read.cigar = at_start ? "20S150M" : "150M20S";
  }
  ASSERT_GT(std::ranges::count(data.reads, "20S150M", &SimulatedRead::cigar), 3);
  EXPECT_EQ(passing(call(data)), planted(data));
}

TEST_F(Calls, ACleanVariantOnOneStrandOnly) {
  library.depth = 60;
  contig.variants = {snp(1000, 1), deletion(2000, 2, 1)};
  data.add(random, contig, library);
  const auto is_reverse = [](const SimulatedRead& read) { return (read.flags & 16) != 0; };
  std::erase_if(data.reads, [&](const SimulatedRead& read) {
    return is_reverse(read) && read.name.find(":c:0:") != std::string::npos;
  });
  EXPECT_EQ(passing(call(data)), planted(data));
  std::erase_if(data.reads, is_reverse);
  EXPECT_EQ(passing(call(data)), planted(data));
}

TEST_F(Calls, AmpliconsKeepTheirGenotypesAtAnyDepth) {
  // One fragment, with an indel near each of its ends.
  SimulatedContig amplicon{"c", "", {deletion(1008, 2, 1), snp(1070, 3), snp(1200, 2), insertion(1292, "GA", 1)}};
  contig.variants = amplicon.variants;
  amplicon.bases = contig.bases.substr(1000, 300);
  for (PlantedVariant& variant : amplicon.variants) variant.pos -= 1000;
  library.min_fragment = library.max_fragment = 2000;
  library.min_flank = 5;
  for (const double depth : {24, 300, 3000}) {
    library.depth = depth;
    data = {{contig}, simulate_reads(random, amplicon, library)};
    for (SimulatedRead& read : data.reads) {
      ASSERT_EQ(std::abs(read.template_length), 300);
      read.pos += 1000;
      read.mate_pos += 1000;
    }
    EXPECT_EQ(passing(call(data)), planted(data)) << depth;
  }
}

TEST_F(Calls, UnflaggedCopiesOfOneMoleculeCountOnce) {
  library.errors = false;
  data.add(random, contig, library);
  const SimulatedRead one = data.reads[100];
  for (int copy = 0; copy < 12; ++copy) {
    SimulatedRead& read = data.reads.emplace_back(one);
    read.name += "+" + std::to_string(copy);
    read.template_length += 1;
    read.bases[70] = one.bases[70] == 'A' ? 'G' : 'A';
  }
  EXPECT_THAT(call(data), IsEmpty());
  options.parts.switch_off(model::Part::kPcrDuplicates);
  EXPECT_EQ(call(data, options).size(), 1);
}

TEST_F(Calls, NearbyVariantsReplayIntoTheTwoHaplotypes) {
  for (int pos = 300; pos < 2700; pos += 200) {
    contig.variants.push_back(deletion(pos, random.between(1, 9), 1));
    contig.variants.push_back(snp(pos + random.between(0, 4), 2));
    contig.variants.push_back(insertion(pos + 12, random.bases(random.between(1, 5)), random.between(1, 3)));
    contig.variants.push_back(snp(pos + 15, random.between(1, 3)));
  }
  const TemporaryFolder folder;
  data.add(random, contig, library);
  data.write(folder.path());
  const eval::Evaluation evaluation = call_and_score(folder.path());
  EXPECT_EQ(totals(evaluation).truth_tp.all, contig.variants.size());
  EXPECT_EQ(totals(evaluation).errors(), 0);
  EXPECT_GT(evaluation.tally.phased_pairs, 10);
  EXPECT_EQ(evaluation.tally.switches, 0);
}

/// Runs with a list of the windows that reach a limit.
class CappedCalls : public Calls {
 protected:
  output::RunReport run_listing() {
    data.add(random, contig, library);
    data.write(folder.path());
    options = options_for(folder.path(), options);
    options.output = folder / "calls.vcf";
    options.capped_windows = folder / "capped.bed";
    return call::run_call(options);
  }

  TemporaryFolder folder;
};

TEST_F(CappedCalls, PloidyTwentyWithManyAllelesIsCutToABudgetAndSaysSo) {
  library.ploidy = options.ploidy = 20;
  library.depth = 800;
  contig.bases.resize(900);
  contig.bases[449] = 'T';
  for (int allele = 0; allele < 7; ++allele)
    contig.variants.push_back({450, 0, random.bases(2 + allele) + "C", 3U << (2 * allele)});
  EXPECT_EQ(run_listing().work[output::Count::kCutAlleleWindows], 1);
  EXPECT_THAT(read_file(options.capped_windows), testing::HasSubstr("site_by_site,alleles_cut"));
  const Lines records = read_records(options.output);
  const auto line = std::ranges::find(records, 450, [](const std::string& text) { return Record(text).pos(); });
  ASSERT_NE(line, records.end());
  EXPECT_EQ(split(Record(*line).column(4), ',').size(), 4);
  EXPECT_EQ(split(Record(*line).format("GT"), '/').size(), 20);
}

TEST_F(CappedCalls, ACollapsedRepeatIsBoundedAndListed) {
  contig.bases.resize(1000);
  for (int copy = 0; copy < 50; ++copy) {
    Paralogue& paralogue = library.paralogues.emplace_back(Paralogue{{300, 700}, {}, 400, 60});
    for (int pos = 300; pos < 700; pos += random.between(1, 3) * 10) paralogue.variants.push_back(snp(pos, 1));
  }
  const output::RunReport report = run_listing();
  EXPECT_GT(report.work.reads.kept(), 50'000);
  EXPECT_LT(report.work[output::Count::kCells], report.work[output::Count::kWindows] * 1000 * 150 * 16 * 800)
      << "a thousand reads a window";
  EXPECT_THAT(read_file(options.capped_windows), testing::ContainsRegex("^c\t[0-9]+\t[0-9]+\tdownsampled"));
}

TEST_F(Calls, NoneAtAnN) {
  contig.variants = {snp(1000, 3), deletion(2000, 5, 3)};
  data.add(random, contig);
  data.contigs[0].bases[1000] = 'R';
  data.contigs[0].bases[2002] = 'N';
  EXPECT_THAT(passing(call(data)), IsEmpty());
}

TEST_F(Calls, SamplesOfOneFileGetAColumnEach) {
  contig.variants = {snp(1000, 1)};
  library.sample = "mother";
  data.add(random, contig, library);
  contig.variants.clear();
  library.sample = "father";
  for (const SimulatedRead& read : simulate_reads(random, contig, library)) data.reads.push_back(read);
  data.reads.push_back(data.reads.back());
  data.reads.back().sample = "unborn";
  data.reads.back().flags |= 0x400;
  const Record record(call(data).at(0));
  EXPECT_EQ(record.format("GT", 0) + " " + record.format("GT", 1), "0/0 0/1");
  EXPECT_EQ(record.column(11), "./.:0,0:0:.:.");
  EXPECT_EQ(record.info("AN"), "4");
}

}  // namespace
}  // namespace plait::test
