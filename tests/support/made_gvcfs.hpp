#pragma once

#include <gmock/gmock.h>
#include <spdlog/fmt/fmt.h>

#include "src/commands/joint/job.hpp"
#include "tests/support/calling.hpp"

namespace plait::test {

/// A fixture that joins gVCFs whose lines are written down. They are as GATK's unless `source` says otherwise.
class MadeGvcfs : public testing::Test {
 protected:
  /// A line over `pos` to `end`, on the contig `contig`.
  [[nodiscard]] std::string block(int pos, int end, const std::string& values = "0/0:30:90:30:0,90,600") const {
    return fmt::format("{}\t{}\t.\tA\t<NON_REF>\t.\t.\tEND={}\tGT:DP:GQ:MIN_DP:PL\t{}\n", contig, pos, end, values);
  }

  /// `alleles` are REF and the ALTs, with a space between; `values` are GT:AD:GQ:PL.
  [[nodiscard]] std::string variant(int pos, const std::string& alleles, const std::string& values,
                                    const std::string& quality_and_filter = ".\t.") const {
    const Lines parts = split(alleles, ' ');
    return fmt::format("{}\t{}\t.\t{}\t{},<NON_REF>\t{}\t.\tGT:AD:GQ:PL\t{}\n", contig, pos, parts[0], parts[1],
                       quality_and_filter, values);
  }

  /// An A>G SNP with so many reads of REF and of ALT, each at Q30.
  [[nodiscard]] std::string snp(int pos, int refs, int alts) const {
    std::array pls = {30 * alts, 3 * (refs + alts), 30 * refs};
    const int best = std::ranges::min(pls);
    for (int& pl : pls) pl -= best;
    return variant(pos, "A G",
                   fmt::format("./.:{},{},0:.:{},{},{},{},{},{}", refs, alts, pls[0], pls[1], pls[2], pls[0] + pls[2],
                               pls[0] + pls[2], pls[0] + pls[2]));
  }

  [[nodiscard]] std::string header(const std::string& sample) const {
    return "##fileformat=VCFv4.2\n" + source +
           "##INFO=<ID=END,Number=1,Type=Integer,Description=\"End\">\n##contig=<ID=c,length=100000>\n"
           "##contig=<ID=X,length=50000>\n##contig=<ID=Y,length=40000>\n"
           "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t" +
           sample + "\n";
  }

  void add(const std::string& sample, const std::string& lines) {
    request.gvcfs.push_back(folder.write(sample + ".g.vcf", header(sample) + lines));
  }

  /// Their names sort after those in lower case up to `y`.
  void add_others(int count, const std::string& lines) {
    for (; count > 0; --count) add("z" + std::to_string(1000 + request.gvcfs.size()), lines);
  }

  std::vector<Record> join(options::NamedValues options = {}) {
    JointRequest all = request;
    all.options = std::move(options);
    all.options.emplace_back("threads", "2");
    std::vector<Record> records;
    summary = genotype_gvcfs(all, [&](const CallRecord& record) { records.emplace_back(record.line); });
    return records;
  }

  std::string refusal(options::NamedValues options = {}) {
    options.emplace_back("output", folder / "out.vcf");
    std::string message = error_of(Fault::kInput, [&] { join(options); });
    EXPECT_FALSE(fs::exists(folder / "out.vcf"));
    return message;
  }

  /// "POS REF ALT", and the GT of the first `samples`.
  static Lines genotypes(const std::vector<Record>& records, int samples) {
    Lines lines;
    for (const Record& record : records) {
      std::string& line = lines.emplace_back(record.column(1) + " " + record.column(3) + " " + record.column(4));
      for (int sample = 0; sample < samples; ++sample) line += " " + record.format("GT", sample);
    }
    return lines;
  }

  TemporaryFolder folder;
  std::string source;
  std::string contig = "c";
  JointRequest request;
  JointSummary summary;
};

}  // namespace plait::test
