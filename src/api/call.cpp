#include "plait/call.hpp"

#include "src/api/logging.hpp"
#include "src/commands/call/job.hpp"
#include "src/commands/joint/job.hpp"
#include "src/options/run_options.hpp"

namespace plait {
namespace {

CallRecord public_record(const Variant& variant, const Contig& contig, std::string_view line, bool sites_only) {
  CallRecord record{contig.name,
                    variant.pos + 1,
                    variant.alleles,
                    vcf::rounded(variant.quality, vcf::kQualDecimals),
                    variant.passes(),
                    {},
                    std::string(line.substr(0, line.size() - 1))};
  if (!sites_only) std::ranges::transform(variant.samples, std::back_inserter(record.genotypes), output::genotype_text);
  return record;
}

}  // namespace

CallSummary call_regions(const CallRequest& request, const RecordCallback& on_record) {
  log_to_standard_error();
  const options::CallOptions options = options::options_of(request);
  const auto take = [&](const Variant& variant, const Contig& contig, std::string_view line) {
    on_record(public_record(variant, contig, line, options.sites_only));
  };
  const output::RunReport report = call::run_call(options, on_record ? call::VariantCallback(take) : nullptr);
  return {report.samples, report.work.reads.total(), report.work.reads.kept(), report.work[output::Count::kRecords]};
}

JointSummary genotype_gvcfs(const JointRequest& request, const RecordCallback& on_record) {
  log_to_standard_error();
  const joint::JointOptions options = joint::options_of(request);
  const auto take = [&](const Variant& variant, const Contig& contig, std::string_view line) {
    on_record(public_record(variant, contig, line, options.sites_only));
  };
  return joint::run_joint(options, on_record ? joint::VariantCallback(take) : nullptr);
}

}  // namespace plait
