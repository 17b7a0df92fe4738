#include "src/commands/explain/verdict.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "callers/reads/differences.hpp"

namespace plait::explain {
namespace {

struct Outcome {
  const char* result;
  const char* step;
  std::string reason;
};

constexpr const char* kCalled = "called";
constexpr const char* kFiltered = "filtered";
constexpr const char* kNotCalled = "not called";

template <class... Values>
Outcome because(const char* result, const char* step, fmt::format_string<Values...> reason, Values&&... values) {
  return {result, step, fmt::format(reason, std::forward<Values>(values)...)};
}

bool has(const std::vector<Event>& events, const Event& event) {
  return std::ranges::find(events, event) != events.end();
}

std::string why_no_reads(const Pileup& pileup) {
  if (pileup.in_primers > 0)
    return fmt::format("{} reads have a clipped primer there, and no other lies over it", pileup.in_primers);
  if (pileup.reads.dropped() == 0) return "no read is aligned there";
  return fmt::format("all reads there were dropped ({})", reasons_of(pileup.reads));
}

/// Finds the stage at which one event was called, filtered or lost. Where several causes are possible, the read counts
/// choose the likeliest; these thresholds affect only the explanation.
class EventTracer {
 public:
  EventTracer(const Findings& findings, const Event& event) : findings_(&findings), event_(event) {
    const auto site = std::ranges::find(findings.sites, event.anchor(), &SiteFindings::pos);
    site_ = site == findings.sites.end() ? nullptr : &*site;
    if (findings.pileup.events.contains(event)) evidence_ = findings.pileup.events.at(event);
  }

  [[nodiscard]] Outcome outcome() const {
    Outcome germline = germline_outcome();
    for (const Variant& record : findings_->records) {
      if (!record.is_minor || record.pos != event_.anchor() || !spells(record, 1)) continue;
      if (germline.result == kNotCalled || (germline.result == kFiltered && record.passes()))
        return of_minor_record(record);
    }
    return germline;
  }

 private:
  [[nodiscard]] Outcome germline_outcome() const {
    const auto has_event = [&](const std::vector<Event>& allele) { return has(allele, event_); };
    if (site_ == nullptr || std::ranges::none_of(site_->alleles, has_event)) return lost_before_genotyping();
    bool has_rejected_record = false;
    for (const Variant& record : findings_->records) {
      if (record.pos != site_->pos) continue;
      // A cohort's record of overruled calls has no QUAL.
      const bool is_overruled = record.samples.size() > 1 && record.quality == 0;
      if (record.filters.has(VcfFilter::kLongIndel) && carrier(record) >= 0) return of_record(record);
      if (!record.is_rejected() && !is_overruled && carrier(record) >= 0) return of_record(record);
      has_rejected_record = has_rejected_record || record.is_rejected();
    }
    if (findings_->samples.size() > 1 && carries(site_->sample.chosen)) {
      return because(
          kFiltered, "the cohort",
          "{} alone would have it with a posterior of {:.3g}, but the other samples make it less likely than not",
          findings_->samples[findings_->sample], posterior(site_->sample, &GenotypePosterior::final));
    }
    return lost_in_genotyping(has_rejected_record);
  }

  [[nodiscard]] Outcome of_minor_record(const Variant& record) const {
    const auto call = std::ranges::find_if(record.samples, [&](const SampleCall& one) { return record.has_alt(one); });
    return because(record.passes() ? kCalled : kFiltered, "its fraction",
                   "{} has it in {} of {} fragments, with QUAL {:.2f} ({})",
                   findings_->samples[call - record.samples.begin()], call->allele_depths[1], call->depth,
                   record.quality, output::filter_text(record));
  }

  [[nodiscard]] bool carries(const std::vector<int>& genotype) const {
    return std::ranges::any_of(genotype, [&](int allele) { return has(site_->alleles[allele], event_); });
  }

  /// Whether an ALT of a record at the event's anchor has the event.
  [[nodiscard]] bool spells(const Variant& record, int allele) const {
    if (!record.is_alternate(allele)) return false;
    const auto [ref, alt] = minimal_allele(record.alleles[0], record.alleles[allele]);
    if (event_.is_snp()) return alt[0] == decode_base(event_.alt_base(0));
    if (size_of(alt) - size_of(ref) != event_.alt_length - event_.ref_length) return false;
    for (int index = 0; index < event_.alt_length; ++index) {
      if (alt[index + event_.pos - record.pos] != decode_base(event_.alt_base(index))) return false;
    }
    return true;
  }

  /// A sample that has the allele in this record, or -1. The one that is shown comes first.
  [[nodiscard]] int carrier(const Variant& record) const {
    if (record.samples.size() == 1)
      return carries(site_->sample.chosen) && !record.samples[0].genotype.empty() ? 0 : -1;
    for (int step = 0; step < size_of(record.samples); ++step) {
      const int sample = (findings_->sample + step) % size_of(record.samples);
      if (std::ranges::any_of(record.samples[sample].genotype, [&](int allele) { return spells(record, allele); }))
        return sample;
    }
    return -1;
  }

  [[nodiscard]] int favouring(const SampleFindings& sample) const {
    int sum = 0;
    for (int allele = 0; allele < size_of(site_->alleles); ++allele)
      sum += carries({allele}) ? sample.favouring[allele] : 0;
    return sum;
  }

  [[nodiscard]] double posterior(const SampleFindings& sample, double GenotypePosterior::* kind) const {
    double sum = 0;
    for (const GenotypePosterior& genotype : sample.genotypes) sum += carries(genotype.alleles) ? genotype.*kind : 0;
    return sum;
  }

  [[nodiscard]] Outcome of_record(const Variant& record) const {
    const std::string filter = output::filter_text(record);
    const std::string call = fmt::format("{} has GT {} with QUAL {:.2f}", findings_->samples[carrier(record)],
                                         output::genotype_text(record.samples[carrier(record)]), record.quality);
    if (filter == "PASS") return {kCalled, "genotypes", call + ", which passes the filters"};
    if (record.filters.has(VcfFilter::kLongIndel))
      return because(kFiltered, "filters",
                     "reads show an indel here that is too long to call, and this may be a piece of it ({})", filter);
    if (filter == "LowQual")
      return because(kFiltered, "filters", "{}, under the {} that it takes to pass (LowQual)", call,
                     findings_->min_quality);
    const char* cause = record.filters.has(VcfFilter::kConflict)
                            ? "does not fit the deletions that the neighbouring window called"
                            : "is filtered";
    return because(kFiltered, "filters", "{}, which {} ({})", call, cause, filter);
  }

  [[nodiscard]] Outcome lost_in_genotyping(bool has_rejected_record) const {
    const SampleFindings& best = site_->sample;
    const double plain = posterior(best, &GenotypePosterior::plain);
    const double final = posterior(best, &GenotypePosterior::final);
    const auto rejection = std::ranges::find_if(best.rejected, [&](const auto& one) { return carries({one.first}); });
    const bool is_filtered = has_rejected_record && rejection != best.rejected.end();
    const char* result = is_filtered ? kFiltered : kNotCalled;
    const std::string filter = is_filtered ? fmt::format(" ({})", name_of(rejection->second)) : "";
    const auto artefact = std::ranges::find_if(best.artefacts, [&](const auto& found) {
      return found.first.cause == VcfFilter::kCollapsedCopy || has(found.second, event_);
    });
    const int fragments = favouring(best);
    if (plain > 0.5 && final < plain) {
      const std::string cause = artefact == best.artefacts.end() ? "they belong to other haplotypes that are artefacts"
                                                                 : artefact_of(artefact->first);
      return because(result, "artefacts",
                     "{} fragments favour it, but more likely {}; that lowers its posterior from {:.3g} to {:.3g}{}",
                     fragments, cause, plain, final, filter);
    }
    if (!is_filtered && std::cmp_greater(evidence_.dropped.total(), evidence_.kept) && evidence_.kept <= 2)
      return dropped();
    const int decided = std::accumulate(best.favouring.begin(), best.favouring.end(), 0);
    const bool lost_support = !is_filtered && evidence_.kept > (2 * fragments) + 1;
    const auto& window = findings_->window;
    if (lost_support && window && window->left_out.duplicates >= evidence_.kept / 2) {
      return because(kNotCalled, "reads",
                     "{} kept reads show it, but pairs with the same two ends count once as copies, which leaves {}",
                     evidence_.kept, fragments);
    }
    if (lost_support && window && window->has_unexplained_reads) {
      return because(
          kNotCalled, "haplotypes",
          "{} kept reads show it, but only {} of {} decided fragments favour it, since many fit no haplotype",
          evidence_.kept, fragments, decided);
    }
    return because(result, "genotypes", "{} of {} decided fragments favour it, which gives it a posterior of {:.3g}{}",
                   fragments, decided, final, filter);
  }

  [[nodiscard]] Outcome dropped() const {
    return because(kNotCalled, "reads", "{} reads that show it were dropped ({}), and {} kept",
                   evidence_.dropped.total(), reasons_of(evidence_.dropped), evidence_.kept);
  }

  [[nodiscard]] Outcome lost_before_genotyping() const {
    const auto& window = findings_->window;
    if (window && has(window->events, event_)) {
      return because(kNotCalled, "haplotypes",
                     "it was found, but the window keeps {} haplotypes, and the reads chose others",
                     window->haplotypes.size());
    }
    const bool candidate = evidence_.kept > 0 && evidence_.best_reads >= evidence_.best_needed;
    if (candidate && window && window->window.seeds_capped)
      return {kNotCalled, "assembly", "the window has more alleles than its limit, and this was among the weakest"};
    if (std::cmp_greater(evidence_.dropped.total(), evidence_.kept)) return dropped();
    std::string reason = evidence_.kept == 0
                             ? "no kept read's alignment shows it"
                             : fmt::format("{} kept reads show it, and a candidate needs {} of one sample",
                                           evidence_.kept, evidence_.best_needed);
    if (findings_->pileup.low_quality_mismatches > 0) {
      reason += fmt::format("; {} have it with a base quality under {} or in a cut end",
                            findings_->pileup.low_quality_mismatches, reads::kMinMismatchQuality);
    }
    if (const int in_primers = findings_->pileup.in_primers; in_primers > 0)
      return because(kNotCalled, "reads", "{} reads have a clipped primer there, which is not used; {}", in_primers,
                     reason);
    if (!window) return {kNotCalled, "evidence", reason + ", so there is no window"};
    if (window->status.cyclic || window->status.capped)
      return {kNotCalled, "assembly", reason + ", and the graph had a cycle or reached a limit"};
    if (!window->has_unexplained_reads) return {kNotCalled, "evidence", reason + ", and no branch of the graph has it"};
    return {kNotCalled, "assembly", reason + ", and the graph has no branch for the many reads that fit no haplotype"};
  }

  const Findings* findings_;
  Event event_;
  const SiteFindings* site_ = nullptr;
  ReadEvidence evidence_;
};

/// The events to explain if no allele was given: those in the reads, commonest first, and then the genotyped ones.
std::vector<Event> observed_events(const Findings& findings) {
  std::vector<Event> events;
  events.reserve(findings.pileup.events.size());
  for (const auto& [event, evidence] : findings.pileup.events) events.push_back(event);
  std::ranges::stable_sort(events, std::greater(), [&](const Event& event) {
    return findings.pileup.events.at(event).kept + findings.pileup.events.at(event).dropped.total();
  });
  for (const SiteFindings& site : findings.sites) {
    for (const std::vector<Event>& allele : site.alleles) events.insert(events.end(), allele.begin(), allele.end());
  }
  return events;
}

std::string line_of(const std::string& subject, const Outcome& outcome) {
  return fmt::format("Verdict: {} {}. Decided by {}: {}.", subject, outcome.result, outcome.step, outcome.reason);
}

/// An indel's record starts at the left end of its repeat, which may be well before where a viewer shows it.
std::string indel_over(const Findings& findings) {
  const SiteQuery& site = findings.site;
  for (const std::vector<Event>& haplotype : findings.chosen) {
    for (const Event& event : haplotype) {
      const Range span{event.pos, site.origin + rightmost_end(event.shifted(-site.origin), site.bases)};
      if (!event.is_snp() && span.contains(site.pos))
        return " The site lies within the indel " + site.allele_text(event) + ", which was genotyped from there.";
    }
  }
  return "";
}

/// Whether the events of a complex allele were found, but no called haplotype has them all.
bool is_split(const Findings& findings) {
  const std::vector<Event>& parts = findings.site.events;
  const auto in_window = [&](const Event& part) { return findings.window && has(findings.window->events, part); };
  return parts.size() > 1 && !findings.chosen.empty() && std::ranges::all_of(parts, in_window) &&
         std::ranges::none_of(findings.chosen, [&](const std::vector<Event>& haplotype) {
           return std::ranges::all_of(parts, [&](const Event& part) { return has(haplotype, part); });
         });
}

}  // namespace

std::string reasons_of(const reads::ReadCounts& counts) {
  std::vector<std::string> reasons;
  for (std::size_t reason = 1; reason < counts.size(); ++reason) {
    if (counts[reason] > 0) reasons.push_back(fmt::format("{} {}", counts[reason], reads::kFilterResultNames[reason]));
  }
  std::string text = fmt::format("{}", fmt::join(reasons, ", "));
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string artefact_of(const genotype::Artefact& artefact) {
  constexpr std::array kGroups = {"forward reads", "reverse reads", "reads that end near it", ""};
  const std::map<VcfFilter, const char*> causes = {
      {VcfFilter::kCollapsedCopy, "come from a copy that the reference lacks, by the depth and the hets around them"},
      {VcfFilter::kForeignReads, "come from elsewhere"},
      {VcfFilter::kLowFraction, "are a contaminant's, or of some cells only"},
      {VcfFilter::kSharedError, "share an error, whichever chromosome they are from"},
      {VcfFilter::kSlippage, "have slipped in the repeat"}};
  if (artefact.group == genotype::Artefact::Group::kAll)
    return fmt::format("about {:.0f}% of the reads {}", 100 * artefact.share, causes.at(artefact.cause));
  return fmt::format("about {:.0f}% of the {} share an error", 100 * artefact.share,
                     kGroups[static_cast<int>(artefact.group)]);
}

std::string verdict_of(const Findings& findings) {
  const SiteQuery& site = findings.site;
  const bool asked = !site.events.empty();
  const std::vector<Event> events = asked ? site.events : observed_events(findings);
  std::vector<Outcome> outcomes;
  outcomes.reserve(events.size());
  for (const Event& event : events) outcomes.push_back(EventTracer(findings, event).outcome());
  // A queried allele is decided by its least successful event, and a site by its most successful one.
  const auto rank = [&](const Outcome& o) {
    return (asked ? 1 : -1) * ((o.result == kCalled ? 2 : 0) + (o.result == kFiltered ? 1 : 0));
  };
  const auto decisive = std::ranges::min_element(outcomes, {}, rank);

  const std::string query_subject = asked ? site.name + " is" : "at " + site.name + " a variant is";
  if (decisive == outcomes.end() || decisive->result == kNotCalled) {
    if (site.ref()[site.pos] == kN)
      return line_of(query_subject, {kNotCalled, "the reference", "it has no known base there"});
    if (findings.pileup.reads[0] == 0)
      return line_of(query_subject, {kNotCalled, "reads", why_no_reads(findings.pileup)});
  }
  if (decisive == outcomes.end()) {
    const Outcome outcome =
        findings.window && findings.window->has_unexplained_reads
            ? Outcome{kNotCalled, "assembly", "many reads fit no haplotype, and the graph has no branch for them"}
            : Outcome{kNotCalled, "evidence", "no read shows an allele whose record would start there"};
    return line_of(query_subject, outcome) + indel_over(findings);
  }
  const std::string subject =
      fmt::format("{}:{} is", site.contig_info.name, site.allele_text(events[decisive - outcomes.begin()]));
  if (decisive->result == kNotCalled) return line_of(subject, *decisive) + indel_over(findings);
  if (!is_split(findings)) return line_of(subject, *decisive);
  return line_of(query_subject,
                 {kNotCalled, "genotypes", "each of its changes has a record, but no chosen haplotype has them all"});
}

}  // namespace plait::explain
