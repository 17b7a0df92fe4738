#include "src/compare/provenance.hpp"

#include <oneapi/tbb/parallel_for_each.h>
#include <spdlog/fmt/chrono.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <ctime>

#include "src/io/files/checksum.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/header_fields.hpp"

namespace plait::compare {
namespace {

/// Empty unless the line is `##source=`, has a key such as `bcftoolsVersion`, or is GATK's command line.
std::string program_in_line(const std::string& line) {
  std::string_view value = std::string_view(line).substr(2);
  const std::string_view key = text::take_field(value, '=');
  if (key == "source") return std::string(value);
  if (text::upper_case(key).ends_with("VERSION")) return fmt::format("{} {}", key, value);
  const std::optional<vcf::HeaderFields> fields =
      key.starts_with("GATKCommandLine") ? vcf::HeaderFields::of(line) : std::nullopt;
  if (!fields) return "";
  return fmt::format("GATK {} {}", fields->find("ID").value_or(""), fields->find("Version").value_or(""));
}

}  // namespace

std::vector<InputFile> input_files(const CompareRequest& request, std::span<const StratumFile> strata) {
  std::vector<InputFile> files = {{"truth", request.truth, {}},
                                  {"query", request.query, {}},
                                  {"reference", request.reference, {}},
                                  {"confident regions", request.confident, {}},
                                  {"target regions", request.targets, {}},
                                  {"restricting regions", request.restriction, {}},
                                  {"table of strata", request.strata_table, {}}};
  for (const StratumFile& stratum : strata) files.push_back({"stratum " + stratum.name, stratum.path, {}});
  std::erase_if(files, [](const InputFile& file) { return file.path.empty(); });
  return files;
}

Provenance provenance_of(std::vector<InputFile> inputs) {
  tbb::parallel_for_each(inputs, [](InputFile& file) { file.md5 = files::md5_of_file(file.path); });
  return {fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))), files::htslib_version(),
          std::move(inputs)};
}

std::vector<std::string> programs_in(std::span<const std::string> meta_lines) {
  constexpr std::size_t kMostPrograms = 20;
  constexpr std::size_t kLongestName = 200;
  std::vector<std::string> programs;
  for (const std::string& line : meta_lines) {
    const std::string program = text::shortened(program_in_line(line), kLongestName);
    if (!program.empty() && programs.size() < kMostPrograms && std::ranges::count(programs, program) == 0)
      programs.push_back(program);
  }
  return programs;
}

}  // namespace plait::compare
