#include "src/commands/explain/verdict.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <numeric>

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

bool has(const std::vector<Event>& events, const Event& event) {
  return std::ranges::find(events, event) != events.end();
}

std::string why_no_reads(const Pileup& pileup) {
  if (pileup.in_primers > 0)
    return fmt::format("{} reads have a clipped primer there, and no other lies over it", pileup.in_primers);
  if (dropped_of(pileup.reads) == 0) return "no read is aligned there";
  return fmt::format("all reads there were dropped ({})", reasons_of(pileup.reads));
}

class Judge {
 public:
  Judge(const Findings& findings, const Event& event) : all_(&findings), event_(event) {
    const auto site = std::ranges::find(findings.sites, event.anchor(), &SiteFindings::pos);
    site_ = site == findings.sites.end() ? nullptr : &*site;
    if (findings.pileup.events.contains(event)) shown_ = findings.pileup.events.at(event);
  }

  [[nodiscard]] Outcome outcome() const {
    const bool on_a_haplotype = site_ != nullptr && std::ranges::any_of(site_->alleles, [&](const auto& allele) {
                                  return has(allele, event_);
                                });
    if (!on_a_haplotype) return lost_before_genotyping();
    bool has_rejected_record = false;
    for (const Variant& record : all_->records) {
      if (record.pos != site_->pos) continue;
      if (!record.is_rejected() && carrier(record) >= 0) return of_record(record);
      has_rejected_record = has_rejected_record || record.is_rejected();
    }
    return lost_in_genotyping(has_rejected_record);
  }

 private:
  [[nodiscard]] bool carries(const std::vector<int>& genotype) const {
    return std::ranges::any_of(genotype, [&](int allele) { return has(site_->alleles[allele], event_); });
  }

  /// The first sample that the record gives the allele, or -1.
  [[nodiscard]] int carrier(const Variant& record) const {
    for (int sample = 0; sample < size_of(site_->samples); ++sample) {
      if (carries(site_->samples[sample].chosen) && !record.samples[sample].genotype.empty()) return sample;
    }
    return -1;
  }

  [[nodiscard]] int favouring(const SampleFindings& sample) const {
    int sum = 0;
    for (int allele = 0; allele < size_of(site_->alleles); ++allele)
      sum += carries({allele}) ? sample.favouring[allele] : 0;
    return sum;
  }

  [[nodiscard]] double chance(const SampleFindings& sample, double GenotypeChance::* kind) const {
    double sum = 0;
    for (const GenotypeChance& genotype : sample.genotypes) sum += carries(genotype.alleles) ? genotype.*kind : 0;
    return sum;
  }

  [[nodiscard]] Outcome of_record(const Variant& record) const {
    const std::string filter = output::filter_text(record);
    const std::string call = fmt::format("{} has GT {} with QUAL {:.2f}", all_->samples[carrier(record)],
                                         output::genotype_text(record.samples[carrier(record)]), record.quality);
    if (filter == "PASS") return {kCalled, "genotypes", call + ", which passes the filters"};
    if (filter == "LowQual")
      return {kFiltered, "filters",
              fmt::format("{}, under the {} that it takes to pass (LowQual)", call, all_->min_quality)};
    const char* cause = record.filters.has(VcfFilter::kConflict)
                            ? "does not fit the deletions that the neighbouring window called"
                            : "is filtered";
    return {kFiltered, "filters", fmt::format("{}, which {} ({})", call, cause, filter)};
  }

  [[nodiscard]] Outcome lost_in_genotyping(bool has_rejected_record) const {
    const auto rejection_in = [&](const SampleFindings& sample) {
      return std::ranges::find_if(sample.rejected, [&](const auto& one) { return carries({one.first}); });
    };
    const SampleFindings& best = *std::ranges::max_element(site_->samples, {}, [&](const SampleFindings& s) {
      return std::pair(rejection_in(s) != s.rejected.end(), chance(s, &GenotypeChance::plain));
    });
    const double plain = chance(best, &GenotypeChance::plain);
    const double final = chance(best, &GenotypeChance::final);
    const auto rejection = rejection_in(best);
    const bool is_filtered = has_rejected_record && rejection != best.rejected.end();
    const char* result = is_filtered ? kFiltered : kNotCalled;
    const std::string filter = is_filtered ? fmt::format(" ({})", name_of(rejection->second)) : "";
    const auto artefact = std::ranges::find_if(best.artefacts, [&](const auto& found) {
      return found.first.cause == VcfFilter::kCollapsedCopy || has(found.second, event_);
    });
    if (plain > 0.5 && final < plain) {
      return {
          result, "artefacts",
          fmt::format("{} fragments favour it, but more likely {}; that lowers its posterior from {:.3g} to {:.3g}{}",
                      favouring(best),
                      artefact == best.artefacts.end() ? "they belong to other haplotypes that are artefacts"
                                                       : artefact_of(artefact->first),
                      plain, final, filter)};
    }
    if (!is_filtered && dropped_of(shown_.dropped) > shown_.kept && shown_.kept <= 2) return dropped();
    if (const int copies = all_->window ? all_->window->left_out.copies : 0;
        !is_filtered && shown_.kept > (2 * favouring(best)) + 1 && copies >= shown_.kept / 2) {
      return {
          kNotCalled, "reads",
          fmt::format("{} kept reads show it, but pairs with the same two ends count once as copies, which leaves {}",
                      shown_.kept, favouring(best))};
    }
    const int decided = std::accumulate(best.favouring.begin(), best.favouring.end(), 0);
    if (all_->window && all_->window->has_unexplained_reads && !is_filtered &&
        shown_.kept > (2 * favouring(best)) + 1) {
      return {kNotCalled, "haplotypes",
              fmt::format(
                  "{} kept reads show it, but only {} of {} decided fragments favour it, since many fit no haplotype",
                  shown_.kept, favouring(best), decided)};
    }
    return {result, "genotypes",
            fmt::format("{} of {} decided fragments favour it, which gives it a posterior of {:.3g}{}", favouring(best),
                        decided, final, filter)};
  }

  [[nodiscard]] Outcome dropped() const {
    return {kNotCalled, "reads",
            fmt::format("{} reads that show it were dropped ({}), and {} kept", dropped_of(shown_.dropped),
                        reasons_of(shown_.dropped), shown_.kept)};
  }

  [[nodiscard]] Outcome lost_before_genotyping() const {
    const auto& window = all_->window;
    if (window && has(window->events, event_)) {
      return {kNotCalled, "haplotypes",
              fmt::format("it was found, but the window keeps {} haplotypes, and the reads chose others",
                          window->haplotypes.size())};
    }
    const bool candidate = shown_.kept > 0 && shown_.best_reads >= shown_.best_needed;
    if (candidate && window && window->window.seeds_capped)
      return {kNotCalled, "assembly", "the window has more alleles than its limit, and this was among the weakest"};
    if (dropped_of(shown_.dropped) > shown_.kept) return dropped();
    std::string reason = shown_.kept == 0 ? "no kept read's alignment shows it"
                                          : fmt::format("{} kept reads show it, and a candidate needs {} of one sample",
                                                        shown_.kept, shown_.best_needed);
    if (all_->pileup.poor_mismatches > 0) {
      reason += fmt::format("; {} have it with a base quality under {} or in a cut end", all_->pileup.poor_mismatches,
                            reads::kMinMismatchQuality);
    }
    if (all_->pileup.in_primers > 0) {
      return {
          kNotCalled, "reads",
          fmt::format("{} reads have a clipped primer there, which is not used; {}", all_->pileup.in_primers, reason)};
    }
    if (!window) return {kNotCalled, "evidence", reason + ", so there is no window"};
    if (window->has_unexplained_reads && !window->status.cyclic && !window->status.capped)
      return {kNotCalled, "assembly",
              reason + ", and the graph has no branch for the many reads that fit no haplotype"};
    const bool failed = window->status.cyclic || window->status.capped;
    return {
        kNotCalled, failed ? "assembly" : "evidence",
        reason + (failed ? ", and the graph had a cycle or reached a limit" : ", and no branch of the graph has it")};
  }

  const Findings* all_;
  Event event_;
  const SiteFindings* site_ = nullptr;
  Shown shown_;
};

/// Without an allele in the question, all that were seen, the commonest first.
std::vector<Event> events_seen(const Findings& findings) {
  std::vector<Event> events;
  events.reserve(findings.pileup.events.size());
  for (const auto& [event, shown] : findings.pileup.events) events.push_back(event);
  std::ranges::stable_sort(events, std::greater(), [&](const Event& event) {
    return findings.pileup.events.at(event).kept + dropped_of(findings.pileup.events.at(event).dropped);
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
        return " The site lies within the indel " + site.spelt(event) + ", which was genotyped from there.";
    }
  }
  return "";
}

/// Whether the parts of the allele were called, but on no one haplotype.
bool is_split(const Findings& findings) {
  const std::vector<Event>& parts = findings.site.events;
  const auto in_window = [&](const Event& part) { return findings.window && has(findings.window->events, part); };
  return parts.size() > 1 && !findings.chosen.empty() && std::ranges::all_of(parts, in_window) &&
         std::ranges::none_of(findings.chosen, [&](const std::vector<Event>& haplotype) {
           return std::ranges::all_of(parts, [&](const Event& part) { return has(haplotype, part); });
         });
}

}  // namespace

int dropped_of(const reads::ReadCounts& counts) {
  return static_cast<int>(std::accumulate(counts.begin() + 1, counts.end(), u64{0}));
}

std::string reasons_of(const reads::ReadCounts& counts) {
  std::vector<std::string> reasons;
  for (std::size_t reason = 1; reason < counts.size(); ++reason) {
    if (counts[reason] > 0) reasons.push_back(fmt::format("{} {}", counts[reason], reads::kFilterResultNames[reason]));
  }
  std::string text = fmt::format("{}", fmt::join(reasons, ", "));
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string genotype_of(const std::vector<int>& alleles) { return fmt::format("{}", fmt::join(alleles, "/")); }

std::string artefact_of(const genotype::Artefact& artefact) {
  constexpr std::array kGroups = {"", "forward reads", "reverse reads", "reads that end near it"};
  const std::map<VcfFilter, const char*> causes = {
      {VcfFilter::kCollapsedCopy, "come from a copy that the reference lacks, by the depth and the hets around them"},
      {VcfFilter::kForeignReads, "come from elsewhere"},
      {VcfFilter::kLowFraction, "are a contaminant's, or of some cells only"},
      {VcfFilter::kStutter, "have slipped in the repeat"}};
  if (artefact.group == genotype::Artefact::Group::kAll)
    return fmt::format("about {:.0f}% of the reads {}", 100 * artefact.share, causes.at(artefact.cause));
  return fmt::format("about {:.0f}% of the {} share an error", 100 * artefact.share,
                     kGroups[static_cast<int>(artefact.group)]);
}

std::string verdict_of(const Findings& findings) {
  const SiteQuery& site = findings.site;
  const bool asked = !site.events.empty();
  const std::vector<Event> events = asked ? site.events : events_seen(findings);
  std::vector<Outcome> outcomes;
  outcomes.reserve(events.size());
  for (const Event& event : events) outcomes.push_back(Judge(findings, event).outcome());
  // An allele is only as far as its least successful part, and a site as far as its most successful allele.
  const auto rank = [&](const Outcome& o) {
    return (asked ? 1 : -1) * ((o.result == kCalled ? 2 : 0) + (o.result == kFiltered ? 1 : 0));
  };
  const auto decisive = std::ranges::min_element(outcomes, {}, rank);

  const std::string nothing = asked ? site.name + " is" : "at " + site.name + " a variant is";
  if (decisive == outcomes.end() || decisive->result == kNotCalled) {
    if (site.ref()[site.pos] == kN)
      return line_of(nothing, {kNotCalled, "the reference", "it has no known base there"});
    if (findings.pileup.reads[0] == 0) return line_of(nothing, {kNotCalled, "reads", why_no_reads(findings.pileup)});
  }
  if (decisive == outcomes.end() && findings.window && findings.window->has_unexplained_reads) {
    return line_of(nothing,
                   {kNotCalled, "assembly", "many reads fit no haplotype, and the graph has no branch for them"}) +
           indel_over(findings);
  }
  if (decisive == outcomes.end()) {
    return line_of(nothing, {kNotCalled, "evidence", "no read shows an allele whose record would start there"}) +
           indel_over(findings);
  }
  const std::string line =
      line_of(fmt::format("{}:{} is", site.named.name, site.spelt(events[decisive - outcomes.begin()])), *decisive);
  if (decisive->result == kNotCalled) return line + indel_over(findings);
  return is_split(findings)
             ? line_of(nothing, {kNotCalled, "genotypes",
                                 "each of its changes has a record, but no chosen haplotype has them all"})
             : line;
}

}  // namespace plait::explain
