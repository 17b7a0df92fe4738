#include "tests/support/calling.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <sstream>

#include "src/io/text/line_reader.hpp"

namespace plait::test {

Lines split(const std::string& text, char separator) {
  Lines parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string Record::info(const std::string& key) const {
  for (const std::string& field : split(column(7), ';')) {
    if (field.starts_with(key + "=")) return field.substr(key.size() + 1);
  }
  return "";
}

std::string Record::format(const std::string& key, int sample) const {
  const Lines keys = split(column(8), ':');
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? "" : split(column(9 + sample), ':').at(found - keys.begin());
}

std::string Record::describe(int sample) const {
  std::string genotype = format("GT", sample);
  std::ranges::replace(genotype, '|', '/');
  Lines alleles = split(genotype, '/');
  std::ranges::sort(alleles);
  return fmt::format("{} {} {} {}", column(1), column(3), column(4), fmt::join(alleles, "/"));
}

Lines read_records(const std::string& path) {
  Lines records;
  text::LineReader lines(path);
  while (const auto line = lines.next()) {
    if (!line->starts_with('#')) records.emplace_back(*line);
  }
  return records;
}

options::CallOptions options_for(const fs::path& folder, options::CallOptions options) {
  options.reference = folder / (fs::exists(folder / "ref.fa") ? "ref.fa" : "ref.fa.gz");
  options.reads = {folder / "reads.bam"};
  options.device = options::DeviceChoice::kCpu;
  return options;
}

Lines call(options::CallOptions options) {
  spdlog::set_level(spdlog::level::warn);
  const TemporaryFolder folder;
  options.output = folder / "calls.vcf";
  call::run_call(options);
  return read_records(options.output);
}

Lines call(const DataSet& data, const options::CallOptions& options) {
  const TemporaryFolder folder;
  data.write(folder.path());
  return call(options_for(folder.path(), options));
}

Lines call_gvcf(options::CallOptions options) {
  spdlog::set_level(spdlog::level::warn);
  const TemporaryFolder folder;
  options.gvcf = folder / "calls.g.vcf";
  call::run_call(options);
  return read_records(options.gvcf);
}

Record record_over(const Lines& records, int pos) {
  for (const std::string& line : records) {
    if (const Record record(line); record.pos() <= pos && pos <= record.last()) return record;
  }
  throw std::out_of_range("no record covers " + std::to_string(pos));
}

Lines passing(const Lines& records) {
  Lines annotated_fragments;
  for (const std::string& line : records) {
    if (const Record record(line); record.column(6) == "PASS") annotated_fragments.push_back(record.describe());
  }
  return annotated_fragments;
}

Lines filtered(const Lines& records) {
  Lines annotated_fragments;
  for (const std::string& line : records) {
    if (const Record record(line); record.column(6) != "PASS")
      annotated_fragments.push_back(record.column(1) + " " + record.column(6));
  }
  return annotated_fragments;
}

Lines planted(const DataSet& data) {
  Lines annotated_fragments;
  for (const SimulatedContig& contig : data.contigs) {
    for (const PlantedVariant& variant : contig.variants)
      annotated_fragments.push_back(describe(variant, contig.bases));
  }
  return annotated_fragments;
}

}  // namespace plait::test
