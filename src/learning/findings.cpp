#include "src/learning/findings.hpp"

#include <spdlog/spdlog.h>

namespace plait::learning {
namespace {

using enum Finding::Level;

Finding of_contamination(const model::SampleChecks& checks, const Claims& claims) {
  const auto finding = [](Finding::Level level, std::string text) {
    return Finding{level, "contamination", std::move(text)};
  };
  const std::optional<double> found = checks.contamination_fraction();
  if (claims.ploidy > 2) return finding(kUnknown, "contamination is not estimated above ploidy 2");
  if (!found) return finding(kUnknown, "there is too little data to estimate contamination");
  const double percent = 100 * *found;
  if (*found < model::kLeastAppliedContamination)
    return finding(kFine, fmt::format("contamination is {:.1f}%", percent));
  const std::string text =
      fmt::format("contamination is {:.1f}%: so many reads seem to be of another individual", percent);
  if (!claims.contamination)
    return finding(kWarning, text + ". The calls allow for that, unless you give --contamination");
  const bool is_allowed_for = *found <= 2 * *claims.contamination;
  return finding(is_allowed_for ? kFine : kWarning,
                 fmt::format("{}. The calls allow for the given {:.1f}%", text, 100 * *claims.contamination));
}

std::string unset_sex(const Claims& claims) {
  return claims.sex_is_auto ? ", so --sex auto leaves X and Y diploid" : "";
}

Finding of_sex(const model::SampleChecks& checks, const Claims& claims) {
  const auto finding = [](Finding::Level level, std::string text) { return Finding{level, "sex", std::move(text)}; };
  const std::string unset = unset_sex(claims);
  const Finding::Level if_unknown = claims.sex_is_auto ? kWarning : kUnknown;
  if (!claims.has_human_x)
    return finding(if_unknown, "sex is inferred only on a reference with the X of GRCh37, GRCh38 or T2T-CHM13" + unset);
  if (!checks.x_percent)
    return finding(if_unknown, "there is too little data on X and the autosomes to infer sex" + unset);
  std::string depths = fmt::format("X has {}% of the autosomes' depth", *checks.x_percent);
  if (checks.y_percent) depths += fmt::format(", and Y {}%", *checks.y_percent);
  const std::optional<model::Karyotype> karyotype = checks.karyotype();
  if (!karyotype)
    return finding(kWarning, "the sex is unclear: " + depths + ", which fits no whole number of copies" + unset);
  const std::optional<bool> is_male = karyotype->is_male();
  const auto name = [](bool male) { return male ? "male" : "female"; };
  if (is_male && claims.is_male && *is_male != *claims.is_male) {
    return finding(kWarning,
                   fmt::format("the sex is given as {}, but the reads look {} ({}): {}. Check for a sample swap",
                               name(*claims.is_male), name(*is_male), karyotype->name(), depths));
  }
  if (is_male && karyotype->is_usual())
    return finding(kFine, fmt::format("the sex is {} ({}): {}", name(*is_male), karyotype->name(), depths));
  return finding(kWarning, fmt::format("the sex chromosomes have an unusual count, {}: {}", karyotype->name(), depths));
}

}  // namespace

std::vector<Finding> findings_of(const model::SampleChecks& checks, const Claims& claims) {
  if (!checks.nuclear_depth)
    return {{claims.sex_is_auto ? kWarning : kUnknown, "checks",
             "contamination, sex and read groups are not checked with --without fit" + unset_sex(claims)}};
  std::vector<Finding> findings = {of_contamination(checks, claims), of_sex(checks, claims)};
  for (const std::string& group : checks.foreign_groups) {
    findings.push_back({kWarning, "read_group",
                        fmt::format("read group {} does not match the rest of the sample, and seems to be of another "
                                    "individual. Check where it came from, and call again without it",
                                    group)});
  }
  return findings;
}

void log_findings(std::span<const std::string> samples, std::span<const std::vector<Finding>> findings) {
  constexpr std::size_t kMostSamplesInFull = 4;
  int unknown = 0;
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    for (const Finding& finding : findings[sample]) {
      unknown += finding.level == kUnknown && finding.kind == "contamination" ? 1 : 0;
      if (finding.level == kWarning || samples.size() <= kMostSamplesInFull)
        spdlog::log(finding.level == kWarning ? spdlog::level::warn : spdlog::level::info, "{}: {}", samples[sample],
                    finding.text);
    }
  }
  if (samples.size() > kMostSamplesInFull && unknown > 0)
    spdlog::info("contamination could not be estimated for {} of {} samples; --qc says why", unknown, samples.size());
}

}  // namespace plait::learning
