#include "plait/call.hpp"

#include <charconv>

#include "src/api/logging.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/reader.hpp"
#include "src/options/run_options.hpp"

namespace plait {
namespace {

CallRecord record_of(std::string_view line) {
  const VcfColumns columns =
      VcfColumns::of(line).value();  // NOLINT(bugprone-unchecked-optional-access): plait's own line
  CallRecord record{std::string(columns.contig),
                    columns.range.begin + 1,
                    {std::string(columns.ref)},
                    0,
                    columns.filter == "PASS",
                    {},
                    std::string(line)};
  std::from_chars(columns.quality.begin(), columns.quality.end(), record.quality);
  for (std::string_view alts = columns.alts == "." ? "" : columns.alts; !alts.empty();)
    record.alleles.emplace_back(take_field(alts, ','));
  for (std::string_view samples = columns.samples; !samples.empty();)
    record.genotypes.emplace_back(nth_field(take_field(samples, '\t'), ':', 0));
  return record;
}

}  // namespace

CallSummary call_regions(const CallRequest& request, const RecordCallback& on_record) {
  log_to_standard_error();
  const auto take_lines = [&](std::string_view lines) {
    while (!lines.empty()) on_record(record_of(take_field(lines, '\n')));
  };
  const CallOptions options = options_of(request);
  const RunReport report = run_call(options, on_record ? LineCallback(take_lines) : nullptr);
  if (!options.model_only) log_summary(report);
  return {report.samples, report.work.all_reads(), report.work.kept_reads(), report.work[Count::kRecords]};
}

}  // namespace plait
