// What joint genotypers and other readers ask of a gVCF, on the sample and on real reads.

#include <spdlog/fmt/fmt.h>

#include <map>
#include <set>

#include "src/io/fasta/reference.hpp"
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsSupersetOf;

/// "INFO/DP" and the like.
std::set<std::string> fields_of(const Lines& lines) {
  std::set<std::string> fields;
  for (const std::string& line : lines) {
    const Record record(line);
    for (const std::string& field : split(record.column(7), ';')) {
      if (field != ".") fields.insert("INFO/" + field.substr(0, field.find('=')));
    }
    for (const std::string& field : split(record.column(8), ':')) fields.insert("FORMAT/" + field);
  }
  return fields;
}

struct Files {
  explicit Files(const fs::path& set) : options(options_for(set)) {
    options.output = folder / "a.vcf";
    options.gvcf = folder / "a.g.vcf.gz";
    options.allele_annotations = true;
    call::run_call(options);
    for (const std::string& line : read_records(options.gvcf)) gvcf.emplace_back(line);
  }

  TemporaryFolder folder;
  options::CallOptions options;
  std::vector<Record> gvcf;
};

class GvcfRules : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "sample") {
      SKIP_WITHOUT_REAL_DATA();
    }
    files = std::make_unique<Files>(GetParam() == "sample" ? sample_folder() : real_data_folder() / "hg002-hiseqx");
    ASSERT_GT(files->gvcf.size(), 1000);
  }

  std::unique_ptr<Files> files;
};

TEST_P(GvcfRules, EveryBaseIsCoveredOnce) {
  std::map<std::string, int> covered;
  for (const Record& record : files->gvcf) {
    int& last = covered[record.column(0)];
    // Only a variant may start under a deletion.
    ASSERT_TRUE(record.pos() == last + 1 || (!record.is_block() && record.pos() <= last)) << record.describe();
    last = std::max(last, record.last());
  }
  const fasta::Reference reference(files->options.reference);
  for (const Contig& contig : reference.contigs()) EXPECT_EQ(covered[contig.name], contig.length);
}

TEST_P(GvcfRules, BlocksHaveTheirFieldsAndEndOnTheGrid) {
  for (const Record& record : files->gvcf) {
    if (!record.is_block()) continue;
    ASSERT_EQ(record.column(7), "END=" + std::to_string(record.last()));
    const bool has_counts = !record.format("RC").empty();
    ASSERT_EQ(record.column(8), has_counts ? "GT:DP:GQ:MIN_DP:PL:RC" : "GT:DP:GQ:MIN_DP:PL");
    ASSERT_TRUE(!has_counts || (std::stoi(record.format("GQ")) < 30 && record.format("MIN_DP") != "0"));
    ASSERT_LE(std::stoi(record.format("MIN_DP")), std::stoi(record.format("DP")));
    ASSERT_EQ(record.format("GT"), record.format("GQ") == "0" ? "./." : "0/0");
    ASSERT_EQ((record.pos() - 1) / 10'000, (record.last() - 1) / 10'000) << "GLnexus drops spans of 100,000";
  }
}

TEST_P(GvcfRules, VariantsEndInNonRefAndHaveAValueForEachAllele) {
  for (const Record& record : files->gvcf) {
    if (record.is_block()) continue;
    SCOPED_TRACE(record.describe());
    const std::size_t alleles = 1 + split(record.column(4), ',').size();
    ASSERT_THAT(record.column(4), testing::EndsWith(",<NON_REF>"));
    ASSERT_EQ(split(record.format("AD"), ',').size(), alleles);
    ASSERT_EQ(split(record.format("PL"), ',').size(), alleles * (alleles + 1) / 2);
    ASSERT_THAT(split(record.format("PL"), ','), testing::Contains("0"));
    ASSERT_EQ(split(record.format("SB"), ',').size(), 4);
    ASSERT_EQ(split(record.info("AS_SB_TABLE"), '|').size(), alleles);
    ASSERT_EQ(split(record.info("RAW_MQandDP"), ',').size(), 2);
    for (const char* key : {"PGT", "PID", "PS"})
      ASSERT_EQ(record.format(key).empty(), record.format("GT")[1] != '|') << key;
  }
}

TEST_P(GvcfRules, NoAlleleIsAnMnp) {
  for (const Record& record : files->gvcf) {
    const std::string& ref = record.column(3);
    for (const std::string& alt : split(record.column(4), ',')) {
      if (alt.size() == ref.size() && alt[0] != '<') {
        ASSERT_EQ(alt.substr(1), ref.substr(1)) << record.describe();
      }
    }
  }
}

TEST_P(GvcfRules, EveryFieldIsDeclared) {
  const std::string header = shell("gzip -dc " + files->options.gvcf + " | grep '^#'").out;
  for (const std::string& field : fields_of(read_records(files->options.gvcf)))
    EXPECT_THAT(header, HasSubstr(fmt::format("##{}=<ID={},", split(field, '/')[0], split(field, '/')[1])));
  for (const Record& record : files->gvcf) {
    if (record.column(6) == ".") continue;
    for (const std::string& filter : split(record.column(6), ';'))
      ASSERT_THAT(header, HasSubstr("##FILTER=<ID=" + filter + ","));
  }
  EXPECT_THAT(header, HasSubstr("##ALT=<ID=NON_REF,"));
}

/// The ALTs of a genotype, each cut to what it changes, with its quality and phase; nothing for the reference.
std::string call_of(const Record& record) {
  std::string alts;
  const Lines listed = split(record.column(4), ',');
  const std::string genotype = record.format("GT");
  for (const char digit : genotype) {
    if (digit < '1' || digit > '9' || listed[digit - '1'] == "*") continue;
    std::string ref = record.column(3);
    std::string alt = listed[digit - '1'];
    for (; ref.size() > 1 && alt.size() > 1 && ref.back() == alt.back(); ref.pop_back()) alt.pop_back();
    alts += fmt::format("{}>{} ", ref, alt);
  }
  return alts.empty() ? ""
                      : fmt::format("{} {} {}{} {} {} {} {}", record.column(0), record.pos(), alts, genotype,
                                    record.column(5), record.column(6), record.format("GQ"), record.format("PS"));
}

TEST_P(GvcfRules, TheVcfOfTheSamePassAgreesAtEveryCall) {
  Lines in_gvcf;
  for (const Record& record : files->gvcf) {
    if (!call_of(record).empty()) in_gvcf.push_back(call_of(record));
  }
  Lines in_vcf = read_records(files->options.output);
  options::CallOptions alone = files->options;
  alone.gvcf.clear();
  EXPECT_EQ(in_vcf, call(alone));
  alone.output.clear();
  EXPECT_EQ(read_records(files->options.gvcf), call_gvcf(alone));
  for (std::string& line : in_vcf) line = call_of(Record(line));
  EXPECT_GT(in_vcf.size(), 100);
  EXPECT_EQ(in_gvcf, in_vcf);
}

TEST_P(GvcfRules, BcftoolsTakesIt) {
  if (shell("command -v bcftools").status != 0) GTEST_SKIP() << "bcftools is not installed";
  const auto run = [&](const std::string& commands) {
    const Outcome outcome =
        shell(fmt::format("cd {}; ref={}\n{}", files->folder.path().string(), files->options.reference, commands));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
  };
  EXPECT_THAT(run("bcftools norm -c e -f $ref -o norm.vcf a.g.vcf.gz").err,
              testing::MatchesRegex(fmt::format("Lines[^\n]*\t{}(/0)+\n", files->gvcf.size())));
  const Record& middle = files->gvcf[files->gvcf.size() - 500];
  const std::string region = fmt::format("{}:{}-{}", middle.column(0), middle.pos(), middle.pos() + 999);
  const Outcome expanded = run("bcftools view -r " + region +
                               " a.g.vcf.gz -o part.vcf; bcftools convert --gvcf2vcf -f $ref part.vcf -o each.vcf\n"
                               "grep -vc '^#' each.vcf");
  EXPECT_EQ(expanded.err, "");
  EXPECT_GT(std::stoi(expanded.out), 900);
  const Outcome merged =
      run("echo TWIN >name; bcftools reheader -s name a.g.vcf.gz >b.g.vcf.gz; bcftools index b.g.vcf.gz\n"
          "bcftools merge --gvcf $ref a.g.vcf.gz b.g.vcf.gz -o both.vcf; bcftools view -H -i 'GT[1]=\"alt\"' both.vcf "
          "| wc -l");
  EXPECT_EQ(merged.err, "");
  EXPECT_EQ(merged.out, run("bcftools view -H -i 'GT=\"alt\"' a.g.vcf.gz | wc -l").out);
}

INSTANTIATE_TEST_SUITE_P(On, GvcfRules, testing::Values("sample", "real"), [](const auto& test) { return test.param; });

TEST(GvcfFields, AreThoseOfGatksFilesAndRc) {
  SKIP_WITHOUT_REAL_DATA();
  options::CallOptions options = options_for(real_data_folder() / "na12878-platinum");
  const auto gatk = [](const char* name) {
    return fields_of(read_records(real_data_folder() / "gatk-formats" / name));
  };
  EXPECT_THAT(fields_of(call(options)), IsSupersetOf(gatk("gatk.vcf.gz")));
  const auto with_counts = [&](const char* name) {
    auto fields = gatk(name);
    fields.insert("FORMAT/RC");
    return fields;
  };
  EXPECT_EQ(fields_of(call_gvcf(options)), with_counts("gatk.g.vcf.gz"));
  options.allele_annotations = true;
  EXPECT_EQ(fields_of(call_gvcf(options)), with_counts("gatk.allele-specific.g.vcf.gz"));
}

using Gvcf = InSample;

TEST_F(Gvcf, HasAnIndexThatFindsAndCountsWhatTabixsDoes) {
  ok("call --gvcf out/a.g.vcf.gz --bp-resolution --tile-size 10000; cp out/a.g.vcf.gz b.g.vcf.gz; tabix b.g.vcf.gz");
  const auto found = [&](const std::string& name) {
    return ok("bcftools index -s " + name + "; tabix " + name +
              " chr1:4900 chr1:16380-16390 chr1:19990-20010 chr1:32000 chr2");
  };
  EXPECT_EQ(found("out/a.g.vcf.gz"), found("b.g.vcf.gz"));
}

TEST_F(Gvcf, HasAHeaderLineForEachBand) {
  const std::string lines = ok("call --gvcf - -L chr2:1 | grep '^##GVCFBlock'");
  EXPECT_EQ(split(lines, '\n').size(), 65);
  EXPECT_THAT(lines, AllOf(testing::StartsWith("##GVCFBlock0-1=minGQ=0(inclusive),maxGQ=1(exclusive)\n"),
                           HasSubstr("Block59-60="), HasSubstr("Block60-70="), HasSubstr("Block90-99="),
                           HasSubstr("Block99-100=")));
  EXPECT_EQ(ok("call --gvcf - -L chr2:1 --gq-bands 60,20 | grep -o '^##GVCFBlock[0-9-]*'"),
            "##GVCFBlock0-20\n##GVCFBlock20-60\n##GVCFBlock60-100\n");
}

TEST_F(Gvcf, ABlockHasTheLowestQualityAndDepthOfItsBases) {
  ok("call --gvcf out/bands.vcf -L chr2 --gq-bands 20,80; call --gvcf out/each.vcf -L chr2 --bp-resolution");
  std::map<int, Record> bases;
  for (const std::string& line : records("out/each.vcf")) bases.emplace(Record(line).pos(), line);
  ASSERT_GT(bases.size(), 7500);
  const auto band = [](int quality) { return static_cast<int>(quality >= 20) + static_cast<int>(quality >= 80); };
  for (const std::string& line : records("out/bands.vcf")) {
    const Record block(line);
    if (!block.is_block()) continue;
    int quality = 99;
    int depth = 999;
    for (int pos = block.pos(); pos <= block.last(); ++pos) {
      const Record& base = bases.at(pos);
      ASSERT_EQ(base.last(), pos);
      ASSERT_EQ(band(std::stoi(base.format("GQ"))), band(std::stoi(block.format("GQ"))));
      quality = std::min(quality, std::stoi(base.format("GQ")));
      depth = std::min(depth, std::stoi(base.format("MIN_DP")));
    }
    ASSERT_EQ(block.format("GQ") + " " + block.format("MIN_DP"), fmt::format("{} {}", quality, depth));
  }
}

TEST_F(Gvcf, HtsjdkTakesEveryOutputAndItsIndexAtStrictValidation) {
  if (shell("command -v PicardCommandLine").status != 0) GTEST_SKIP() << "picard-tools is not installed";
  ok("call -O out/a.vcf --gvcf out/a.g.vcf --index all --allele-annotations --dbsnp truth.vcf\n"
     "printf 'chr2\\t0\\t4000\\t1\\n' >p.bed; call --gvcf out/b.g.vcf.gz --ploidy-regions p.bed --bp-resolution\n"
     "{ samtools dict ref.fa; printf 'chr1\\t20001\\t25000\\t+\\t.\\nchr2\\t5001\\t7000\\t+\\t.\\n'; } "
     ">part.interval_list");
  for (const std::string name : {"out/a.vcf", "out/a.g.vcf", "out/b.g.vcf.gz"}) {
    // To filter genotypes it decodes each, and it writes no undeclared field.
    ok("PicardCommandLine FilterVcf -I " + name + " -O b.vcf --MIN_GQ 1 --VALIDATION_STRINGENCY STRICT");
    EXPECT_EQ(records("b.vcf").size(), records(name).size());
    ok("PicardCommandLine GenotypeConcordance -TV out/a.vcf -CV " + name +
       " -O c --INTERVALS part.interval_list --USE_VCF_INDEX --OUTPUT_VCF --VALIDATION_STRINGENCY STRICT");
    EXPECT_EQ(ok("bcftools query -i 'CONC_ST~\"TP\"' -f '%POS\\n' c.genotype_concordance.vcf.gz"),
              ok("bcftools query -t chr1:20001-25000,chr2:5001-7000 -f '%POS\\n' out/a.vcf"));
  }
}

TEST_F(Gvcf, IsRefusedWhereItCannotBeWhatItSays) {
  expect_refusal("call --gvcf out/a.vcf --max-mnp-distance 1", Fault::kUsage, HasSubstr("a gVCF has no MNPs"));
  expect_refusal("call --gvcf out/a.vcf -O out/a.vcf", Fault::kUsage, HasSubstr("already reads or writes"));
  expect_refusal("call -O out/a.vcf --bp-resolution", Fault::kUsage, HasSubstr("Add --gvcf"));
  expect_refusal(
      "samtools view -h reads.bam chr2 | sed s/SM:SAMPLE/SM:A/ | samtools view -b --write-index -o a.bam\n"
      "call -I a.bam --gvcf out/a.vcf",
      Fault::kUsage, HasSubstr("a gVCF is of one sample, and there are 2"));
}

}  // namespace
}  // namespace plait::test
