// The rules that a gVCF's numbers keep, so that a joint genotyper can work from PL and AD alone.

#include <spdlog/fmt/fmt.h>

#include <cmath>
#include <map>
#include <numeric>

#include "callers/records/alleles.hpp"
#include "plait/detail/base/multisets.hpp"
#include "tests/support/in_sample.hpp"
#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

std::vector<int> integers_in(const std::string& text, char separator = ',') {
  std::vector<int> numbers;
  for (const std::string& number : split(text, separator)) numbers.push_back(std::stoi(number));
  return numbers;
}

/// A record of one sample, as a joint genotyper reads it.
struct Evidence {
  explicit Evidence(const Record& line)
      : record(line),
        alleles(split(line.column(3) + "," + line.column(4), ',')),
        depths(integers_in(line.format("AD"))),
        likelihoods(integers_in(line.format("PL"))) {
    const auto ploidy = 1 + std::ranges::count_if(line.format("GT"), [](char c) { return c == '/' || c == '|'; });
    each_multiset(size_of(alleles), static_cast<int>(ploidy),
                  [&](std::span<const int> genotype) { genotypes.emplace_back(genotype.begin(), genotype.end()); });
  }

  [[nodiscard]] int likelihood(std::vector<int> genotype) const {
    std::ranges::sort(genotype);
    return likelihoods.at(multiset_index(genotype));
  }

  /// The same in any record at this position.
  [[nodiscard]] std::string name(int allele) const {
    if (allele == 0) return "REF";
    if (alleles[allele] == kSpanningDeletion) return alleles[allele];
    const auto [ref, alt] = minimal_allele(alleles[0], alleles[allele]);
    return fmt::format("{}>{}", ref, alt);
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{} {} {}", record.column(0), record.describe(), record.column(9));
  }

  Record record;
  Lines alleles;
  std::vector<int> depths;
  std::vector<int> likelihoods;
  std::vector<std::vector<int>> genotypes;
};

/// The chance of each genotype, if chromosomes are drawn with weights by allele.
std::vector<double> genotype_chances(const Evidence& site, std::span<const double> weights) {
  std::vector<double> chances;
  for (const std::vector<int>& genotype : site.genotypes) {
    double chance = std::pow(10.0, -site.likelihood(genotype) / 10.0);
    for (int drawn = 1; drawn <= size_of(genotype); ++drawn) {
      const int allele = genotype[drawn - 1];
      const auto same = std::ranges::count(std::span(genotype).first(drawn), allele);
      chance *= weights[allele] * drawn / static_cast<double>(same);
    }
    chances.push_back(chance);
  }
  const double sum = std::reduce(chances.begin(), chances.end());
  for (double& chance : chances) chance /= sum;
  return chances;
}

/// The same with allele frequencies that are fitted from equal ones, under the pseudocounts of GATK's default priors.
std::vector<double> fitted_chances(const Evidence& site) {
  std::vector<double> pseudocounts = {10};
  for (const std::string& alt : std::span(site.alleles).subspan(1))
    pseudocounts.push_back(alt.size() == site.alleles[0].size() ? 0.01 : 0.00125);
  std::vector<double> chances = genotype_chances(site, std::vector<double>(site.alleles.size(), 1));
  for (int round = 0; round < 20; ++round) {
    std::vector<double> weights = pseudocounts;
    for (std::size_t index = 0; index < chances.size(); ++index) {
      for (const int allele : site.genotypes[index]) weights[allele] += chances[index];
    }
    chances = genotype_chances(site, weights);
  }
  return chances;
}

/// As GenotypeGVCFs calls one sample: it keeps each ALT that is there with Q30, and takes their genotype with the best
/// PL.
Lines genotyped_again(const Evidence& site) {
  const std::vector<double> chances = fitted_chances(site);
  const auto is_kept = [&](int allele) {
    double absent = 0;
    for (std::size_t index = 0; index < chances.size(); ++index)
      absent += std::ranges::count(site.genotypes[index], allele) == 0 ? chances[index] : 0;
    return allele == 0 || absent <= 1e-3;
  };
  std::vector<int> best = site.genotypes[0];
  for (const std::vector<int>& genotype : site.genotypes) {
    if (site.likelihood(genotype) < site.likelihood(best) && std::ranges::all_of(genotype, is_kept)) best = genotype;
  }
  Lines names;
  for (const int allele : best) names.push_back(site.name(allele));
  return names;
}

/// Tandem repeats whose reads slip, with alleles of other lengths, and places that draw reads with a low MAPQ.
DataSet slipping_sample(int ploidy) {
  constexpr int kLength = 40'000;
  Random random(ploidy);
  SimulatedContig contig{"c", random.bases(kLength), {}};
  Library library;
  library.ploidy = ploidy;
  library.depth = 20.0 * ploidy;
  library.stutter = 0.012;
  const auto carriers = [&] { return static_cast<unsigned>(random.between(1, (1 << ploidy) - 1)); };
  for (int pos = 500; pos < kLength - 500; pos += 400) {
    const std::string unit = random.bases(random.between(1, 2));
    for (int copy = random.between(10, 22); copy >= 0; --copy)
      contig.bases.replace(pos + (copy * unit.size()), unit.size(), unit);
    contig.bases[pos - 1] = random.other_base(unit.back());
    contig.variants.push_back({pos, size_of(unit) * random.between(1, 2), "", carriers()});
    const PlantedVariant snp{pos + 200, 1, {random.other_base(contig.bases[pos + 200])}, carriers()};
    contig.variants.push_back(snp);
    if (random.between(0, 3) > 0) continue;
    const PlantedVariant foreign{snp.pos, 1, {random.other_base(contig.bases[snp.pos])}, 1};
    library.paralogues.push_back({{pos, pos + 400}, {foreign}, library.depth / 3, 15});
  }
  DataSet data;
  data.add(random, contig, library);
  return data;
}

class JointGenotypers : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string& name = GetParam();
    if (name == "sample") {
      read(options_for(sample_folder()));
    } else if (name.starts_with("ploidy")) {
      options::CallOptions options;
      options.ploidy = name.back() - '0';
      slipping_sample(name.back() - '0').write(folder.path());
      read(options_for(folder.path(), options));
    } else if (name == "simulated") {
      if (simulated_data_folder().empty()) GTEST_SKIP() << "PLAIT_SIMULATED_DATA does not name the simulated 2 Mb set";
      read(options_for(simulated_data_folder()));
    } else {
      SKIP_WITHOUT_REAL_DATA();
      const fs::path reads = real_data_folder() / name;
      options::CallOptions options = options_for(reads.parent_path());
      options.reads = {reads.string() + ".bam"};
      read(options);
    }
  }

  void read(options::CallOptions options) {
    options.output = folder / "a.vcf";
    options.gvcf = folder / "a.g.vcf";
    options.allele_annotations = true;
    call::run_call(options);
    for (const std::string& line : read_records(options.gvcf)) {
      if (!Record(line).is_block()) gvcf.emplace_back(Record(line));
    }
    for (const std::string& line : read_records(options.output)) vcf.emplace_back(Record(line));
    ASSERT_GE(vcf.size(), 50);
  }

  /// Calls `visit(in the VCF, in the gVCF)` for each call.
  template <class Visit>
  void each_call(Visit visit) const {
    std::map<std::pair<std::string, int>, const Evidence*> twins;
    for (const Evidence& site : gvcf) twins[{site.record.column(0), site.record.pos()}] = &site;
    for (const Evidence& site : vcf) {
      if (std::ranges::none_of(kVcfFilters, [&](const FilterDefinition& filter) {
            return filter.is_rejection && site.record.column(6) == filter.id;
          }))
        visit(site, *twins.at({site.record.column(0), site.record.pos()}));
    }
  }

  TemporaryFolder folder;
  std::vector<Evidence> vcf;
  std::vector<Evidence> gvcf;
};

TEST_P(JointGenotypers, GetTheSameGenotypeFromTheGvcfAsFromTheVcf) {
  std::size_t called = 0;
  each_call([&](const Evidence& plain, const Evidence& twin) {
    const Lines genotype = genotyped_again(plain);
    called += genotype.back() != "REF" ? 1 : 0;
    EXPECT_EQ(genotyped_again(twin), genotype) << twin.text();
  });
  EXPECT_GT(called, vcf.size() / 2);
}

TEST_P(JointGenotypers, FindTheVcfsDepthsAndLikelihoodsBeforeThoseOfExtraAlleles) {
  int with_extras = 0;
  each_call([&](const Evidence& plain, const Evidence& twin) {
    const auto first = [](std::vector<int> numbers, std::size_t count) {
      numbers.resize(count);
      return numbers;
    };
    with_extras += twin.alleles.size() > plain.alleles.size() + 1 ? 1 : 0;
    for (int allele = 1; allele < size_of(plain.alleles); ++allele) ASSERT_EQ(twin.name(allele), plain.name(allele));
    EXPECT_EQ(std::tuple(first(twin.depths, plain.depths.size()), twin.record.format("DP"),
                         first(twin.likelihoods, plain.likelihoods.size())),
              std::tuple(plain.depths, plain.record.format("DP"), plain.likelihoods))
        << twin.text();
  });
  RecordProperty("with_extras", with_extras);
  if (GetParam().starts_with("ploidy")) {
    EXPECT_GT(with_extras, 0);
  }
}

/// Whether no genotype gains by <NON_REF> in place of one of its alleles, and a genotype without it has PL 0.
bool other_allele_never_gains(const Evidence& site) {
  const int other = size_of(site.alleles) - 1;
  bool has_best = false;
  for (const std::vector<int>& genotype : site.genotypes) {
    has_best = has_best || (genotype.back() != other && site.likelihood(genotype) == 0);
    for (std::size_t copy = 0; copy < genotype.size(); ++copy) {
      std::vector<int> changed = genotype;
      changed[copy] = other;
      if (site.likelihood(genotype) < 0 || site.likelihood(changed) < site.likelihood(genotype)) return false;
    }
  }
  return has_best;
}

/// With one ALT that every fragment favours, <NON_REF> fits each as badly as REF does, and so has REF's PLs.
bool other_allele_is_on_scale(const Evidence& site) {
  if (site.alleles.size() != 3 || site.depths[1] != std::stoi(site.record.format("DP"))) return true;
  return std::ranges::all_of(site.genotypes, [&](const std::vector<int>& genotype) {
    std::vector<int> changed = genotype;
    std::ranges::replace(changed, 2, 0);
    return site.likelihood(changed) == site.likelihood(genotype);
  });
}

TEST_P(JointGenotypers, FindNonRefNoLikelierThanAnyListedAllele) {
  for (const Evidence& site : gvcf) EXPECT_TRUE(other_allele_never_gains(site)) << site.text();
}

TEST_P(JointGenotypers, FindNonRefOnTheScaleOfTheListedAlleles) {
  for (const Evidence& site : gvcf) EXPECT_TRUE(other_allele_is_on_scale(site)) << site.text();
}

TEST_P(JointGenotypers, FindSumsByAlleleOverTheFragmentsOfAd) {
  for (const Evidence& site : gvcf) {
    std::vector<int> depths;
    for (const std::string& strands : split(site.record.info("AS_SB_TABLE"), '|'))
      depths.push_back(integers_in(strands).at(0) + integers_in(strands).at(1));
    EXPECT_EQ(depths, site.depths) << site.text();
  }
}

INSTANTIATE_TEST_SUITE_P(On, JointGenotypers,
                         testing::Values("sample", "ploidy1", "ploidy2", "ploidy4", "simulated", "hg002-hiseqx/reads",
                                         "na12878-7x/reads", "trio-2x250/HG002", "trio-2x250/HG003",
                                         "trio-2x250/HG004"),
                         [](const auto& test) {
                           std::string name = test.param;
                           std::ranges::replace_if(name, [](char c) { return c == '-' || c == '/'; }, '_');
                           return name;
                         });

TEST(GatksOwnGvcf, KeepsTheRulesForNonRefWhereItHasOneAlt) {
  SKIP_WITHOUT_REAL_DATA();
  int records = 0;
  for (const std::string& line : read_records(real_data_folder() / "gatk-formats" / "gatk.g.vcf.gz")) {
    const Record record(line);
    if (split(record.column(4), ',').size() != 2 || record.format("AD").empty()) continue;
    ++records;
    EXPECT_TRUE(other_allele_never_gains(Evidence(record))) << line;
  }
  EXPECT_GT(records, 200);
}

using AlleleSums = Calls;

TEST_F(AlleleSums, GiveTheMappingQualityOfEachAlleleWhenDividedByAd) {
  contig.variants = {snp(1500, 1)};
  data.add(random, contig, library);
  for (SimulatedRead& read : data.reads) read.mapq = read.name.back() % 2 == 0 ? 15 : 60;
  options.allele_annotations = true;
  const Evidence site(record_over(gvcf(), 1501));
  const std::vector<int> squares = integers_in(site.record.info("AS_RAW_MQ"), '|');
  for (const int allele : {0, 1}) {
    // Each fragment adds 15^2, and those with MAPQ 60 the rest.
    const int rest = squares.at(allele) - (15 * 15 * site.depths[allele]);
    EXPECT_EQ(rest % ((60 * 60) - (15 * 15)), 0) << site.record.column(7);
    EXPECT_GT(rest, 0);
    EXPECT_LT(squares[allele], 60 * 60 * site.depths[allele]);
  }
}

TEST(AlleleAnnotationsOfAGvcf, ChangeNoSampleColumn) {
  const auto columns = [](bool allele_annotations) {
    options::CallOptions options = options_for(sample_folder());
    options.allele_annotations = allele_annotations;
    Lines lines = call_gvcf(options);
    for (std::string& line : lines) line.erase(0, line.rfind('\t'));
    return lines;
  };
  EXPECT_EQ(columns(false), columns(true));
}

using PloidyZero = InSample;

TEST_F(PloidyZero, HasTheLikelihoodsOfAHaploidWithoutReads) {
  ok(R"(printf 'chr1\t16000\t17000\t1\nchr1\t17000\t18000\t0\n' >p.bed
        bcftools view -t chr1:17910 expected.vcf -o given.vcf)");
  for (const std::string flags :
       {"", "--bp-resolution", "--alleles given.vcf", "--alleles given.vcf --diploid-coding"}) {
    ok("call --ploidy-regions p.bed -L chr1:15001-19000 --gvcf out/a.g.vcf " + flags);
    const bool as_diploid = flags.ends_with("coding");
    const Lines lines = records("out/a.g.vcf");
    for (const int pos : {17'001, 17'910, 18'000}) {
      const Record record = record_over(lines, pos);
      const int alleles = 1 + size_of(split(record.column(4), ','));
      EXPECT_EQ(alleles, pos == 17'910 && flags.starts_with("--alleles") ? 3 : 2);
      EXPECT_EQ(record.format("GT"), as_diploid ? "./." : ".");
      EXPECT_EQ(split(record.format("PL"), ','), Lines(multiset_count(alleles, as_diploid ? 2 : 1), "0"))
          << pos << " " << flags;
    }
  }
}

}  // namespace
}  // namespace plait::test
