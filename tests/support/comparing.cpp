#include "tests/support/comparing.hpp"

namespace plait::test {

std::string vcf_of(const Lines& records) {
  std::string text = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n";
  for (const std::string& record : records) {
    Lines fields = split(record, ' ');
    fields.resize(7, ".");
    text += "c\t" + fields[0] + "\t.";
    for (const int field : {1, 2, 4, 5}) text.append("\t").append(fields[field]);
    text += "\t.\tGT:PS\t" + fields[3] + ":" + fields[6] + "\n";
  }
  return text;
}

Comparison::Comparison(const std::string& bases) {
  options.reference = folder.write("ref.fa", ">c\n" + bases + "\n");
  options.prefix = folder / "out";
}

eval::Evaluation Comparison::run(const Lines& truth, const Lines& query) {
  options.truth = folder.write("truth.vcf", vcf_of(truth));
  options.query = folder.write("query.vcf", vcf_of(query));
  return eval::run_eval(options);
}

Lines Comparison::verdicts(compare::Side side) const {
  Lines verdicts;
  for (const std::string& line : read_records(options.prefix + ".vcf.gz")) {
    const Record record(line);
    if (record.format("BVT", side) == "NOCALL") continue;
    verdicts.push_back(record.column(1) + ":" + record.format("BD", side) + ":" + record.format("BK", side));
  }
  return verdicts;
}

compare::Counts totals(const eval::Evaluation& evaluation, int stratum) {
  compare::Counts counts = evaluation.tally.of(compare::kPass, compare::kSnp, stratum);
  return counts += evaluation.tally.of(compare::kPass, compare::kIndel, stratum);
}

eval::Evaluation score(const fs::path& set, const std::string& calls) {
  const TemporaryFolder folder;
  eval::EvalOptions options;
  options.truth = set / (fs::exists(set / "truth.vcf") ? "truth.vcf" : "truth.vcf.gz");
  options.query = calls;
  options.reference = options_for(set).reference;
  options.confident = set / "confident.bed";
  options.prefix = folder / "out";
  return eval::run_eval(options);
}

eval::Evaluation call_and_score(const fs::path& set, const options::CallOptions& options) {
  const TemporaryFolder folder;
  options::CallOptions own = options_for(set, options);
  own.output = folder / "calls.vcf";
  call::run_call(own);
  return score(set, own.output);
}

}  // namespace plait::test
