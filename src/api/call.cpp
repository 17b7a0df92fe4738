#include "plait/call.hpp"

#include "src/api/logging.hpp"
#include "src/commands/call/job.hpp"
#include "src/options/run_options.hpp"

namespace plait {

CallSummary call_regions(const CallRequest& request, const RecordCallback& on_record) {
  log_to_standard_error();
  const options::CallOptions options = options::options_of(request);
  const auto take = [&](const Variant& variant, const Contig& contig, std::string_view line) {
    CallRecord record{contig.name,
                      variant.pos + 1,
                      variant.alleles,
                      vcf::rounded(variant.quality, vcf::kQualDecimals),
                      variant.passes(),
                      {},
                      std::string(line.substr(0, line.size() - 1))};
    if (!options.sites_only)
      std::ranges::transform(variant.samples, std::back_inserter(record.genotypes), output::genotype_text);
    on_record(record);
  };
  const output::RunReport report = call::run_call(options, on_record ? call::VariantCallback(take) : nullptr);
  return {report.samples, report.work.reads.total(), report.work.reads.kept(), report.work[output::Count::kRecords]};
}

}  // namespace plait
