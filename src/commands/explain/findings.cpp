#include "src/commands/explain/findings.hpp"

#include <algorithm>
#include <cmath>

#include "callers/genotype/allele_support.hpp"
#include "graph/rules.hpp"
#include "plait/detail/base/multisets.hpp"
#include "src/commands/explain/graph_dot.hpp"

namespace plait::explain {
namespace {

WindowFindings window_findings(const Window& window, const ScoredWindow& scored, const pairhmm::WindowDetail& detail,
                               const reads::ReadSet& reads) {
  WindowFindings found;
  found.window = window;
  found.status = detail.status;
  found.left_out = detail.left_out;
  found.has_unexplained_reads = detail.has_unexplained_reads;
  found.seeds = select_events(detail.input.seeds, ~u64{0}, scored.origin);
  found.events = select_events(scored.events, ~u64{0}, scored.origin);
  found.rows = output::realign(scored, detail, reads);
  for (const u64 events : scored.haplotypes) found.haplotypes.push_back({events});
  for (std::size_t read = 0; read < scored.reads.size(); ++read) {
    if (read > 0 && scored.reads[read].fragment == scored.reads[read - 1].fragment) continue;
    ++found.fragments;
    const int haplotype =
        found.rows.empty() ? output::AlignedRow::kUndecided : found.rows[found.haplotypes.size() + read].haplotype;
    if (haplotype != output::AlignedRow::kUndecided) ++found.haplotypes[haplotype].fragments;
  }
  return found;
}

SampleFindings sample_findings(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped, int index) {
  const genotype::Site& site = genotyped.sites[index];
  SampleFindings found;
  std::vector<int> alleles(genotyped.members().size());
  for (bool more = true; more; more = next_multiset(alleles, site.allele_count)) {
    const auto posterior = [&](const genotype::SitePosteriors& of) {
      return of.posterior(multiset_index(alleles)).to_double();
    };
    found.genotypes.push_back({alleles, posterior(genotyped.plain_at(index)), posterior(genotyped.final_at(index))});
  }
  std::ranges::stable_sort(found.genotypes, std::greater(), &GenotypePosterior::final);
  for (const int member : genotyped.members()) found.chosen.push_back(site.allele_of[member]);
  std::ranges::sort(found.chosen);
  for (const genotype::Artefact& artefact : genotyped.artefacts) {
    const int haplotype = artefact.artefact_haplotype;
    const int allele = site.allele_of[haplotype];
    const bool has_uncalled_allele = allele != 0 && std::ranges::count(found.chosen, allele) == 0;
    if (artefact.is_accepted || has_uncalled_allele)
      found.artefacts.emplace_back(artefact, select_events(window.events, window.haplotypes[haplotype], window.origin));
  }
  for (const genotype::RejectedAllele& rejected : genotyped.rejected) {
    if (rejected.site == index) found.rejected.emplace_back(rejected.allele, rejected.cause);
  }
  return found;
}

SiteFindings site_findings(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped, int index) {
  const genotype::Site& site = genotyped.sites[index];
  SiteFindings found;
  found.pos = window.origin + site.pos;
  genotype::Alleles all;
  for (int allele = 0; allele < site.allele_count; ++allele) {
    const u64 events = site.is_alternate(allele) ? site.alleles[allele] : 0;
    found.alleles.push_back(select_events(window.events, events, window.origin));
    if (site.alleles[allele] == genotype::Site::kSpanned) found.spanned = allele;
    Wide prior(1);
    for (u64 left = events; left != 0; left &= left - 1) prior *= genotyped.priors.of_haplotype(bit(lowest_bit(left)));
    found.priors.push_back(prior.to_double());
    all.add(allele);
  }
  found.sample = sample_findings(window, genotyped, index);
  found.sample.favouring.resize(all.size());
  const genotype::AlleleChooser chooser(genotyped.fragments, site, all);
  for (int fragment = 0; fragment < genotyped.fragments.count(); ++fragment) {
    if (const int allele = chooser.choose(fragment); allele >= 0) ++found.sample.favouring[allele];
  }
  return found;
}

std::vector<std::vector<Event>> chosen_haplotypes(const ScoredWindow& window,
                                                  const genotype::WindowGenotypes& genotyped) {
  std::vector<std::vector<Event>> chosen;
  for (const int member : genotyped.members())
    chosen.push_back(select_events(window.events, window.haplotypes[member], window.origin));
  return chosen;
}

/// Ranks a sample by whether it is called with the queried allele, or rejects it, and then by the fragments that favour
/// it. Without a queried allele, any ALT counts.
std::tuple<bool, bool, int, bool> nearness(const SiteQuery& query, const Findings& own) {
  std::tuple nearest(false, false, 0, own.window.has_value());
  for (const SiteFindings& site : own.sites) {
    for (int allele = 1; allele < size_of(site.alleles); ++allele) {
      const std::vector<Event>& events = site.alleles[allele];
      const auto is_asked = [&](const Event& event) { return std::ranges::count(query.events, event) > 0; };
      if (events.empty() ||
          (!query.events.empty() && std::ranges::none_of(events, is_asked) && !query.is_represented_by(events)))
        continue;
      nearest =
          std::max(nearest, {std::ranges::count(site.sample.chosen, allele) > 0,
                             std::ranges::count(site.sample.rejected, allele, &std::pair<int, VcfFilter>::first) > 0,
                             site.sample.favouring[allele], true});
    }
  }
  return nearest;
}

/// Switches the queried allele to the window's representation of it, if the window has one.
void adopt_representation(Findings& findings) {
  for (const SiteFindings& site : findings.sites) {
    for (const std::vector<Event>& allele : site.alleles) {
      if (findings.site.is_represented_by(allele)) findings.site.events = allele;
    }
  }
}

}  // namespace

std::vector<Event> select_events(std::span<const Event> events, u64 mask, int origin) {
  std::vector<Event> selected;
  for (int index = 0; index < size_of(events); ++index) {
    if (has_bit(mask, index)) selected.push_back(events[index].shifted(origin));
  }
  return selected;
}

Findings investigate(const SiteQuery& site, engine::CallContext context) {
  Findings findings;
  findings.site = site;
  findings.samples.assign(context.reads->samples().begin(), context.reads->samples().end());
  findings.min_quality = context.genotyper.min_quality;
  findings.pileup = pile_up(site, context);

  std::vector<Findings> by_sample(findings.samples.size());
  engine::WindowObserver observer;
  observer.scored = [&](int sample, const Window& window, const ScoredWindow& scored,
                        const pairhmm::WindowDetail& detail, const reads::ReadSet& reads) {
    if (!window.owned.contains(site.pos)) return;
    WindowFindings& found = by_sample[sample].window.emplace(window_findings(window, scored, detail, reads));
    // The assembler does not keep its graphs, so they are built again for each k that it tried.
    for (int k = graph::kFirstK; k <= found.status.last_k; k += graph::kStepK) {
      found.dot =
          graph_dot(found.rounds.emplace_back(detail.input, context.assembly_of(sample).at_ploidy(window.ploidy), k),
                    region_name(site.contig_info, window.ref) + ", k = " + std::to_string(k), window.ref.begin);
    }
  };
  observer.genotyped = [&](int sample, const ScoredWindow& window, const genotype::WindowGenotypes& genotyped) {
    if (window.owned.length() > 1 && window.owned.contains(site.pos - window.origin))
      by_sample[sample].chosen = chosen_haplotypes(window, genotyped);
    for (int index = 0; index < size_of(genotyped.sites); ++index) {
      if (site.range.contains(window.origin + genotyped.sites[index].pos))
        by_sample[sample].sites.push_back(site_findings(window, genotyped, index));
    }
  };
  context.realigns = true;
  context.output.keeps_variants = true;
  engine::TileCaller caller(context, nullptr, observer);
  for (engine::TileOutput& output : caller.call({{{site.contig, {site.range}, 0}}, 0})) {
    caller.pack(output);
    for (std::size_t index = 0; index < output.variants.size(); ++index) {
      findings.records.push_back(output.variants[index]);
      findings.lines.emplace_back(output.vcf.record(index)).pop_back();
    }
  }
  const auto shown = std::ranges::max_element(by_sample, {}, [&](const Findings& own) { return nearness(site, own); });
  findings.sample = static_cast<int>(shown - by_sample.begin());
  findings.window = std::move(shown->window);
  findings.sites = std::move(shown->sites);
  findings.chosen = std::move(shown->chosen);
  adopt_representation(findings);
  return findings;
}

}  // namespace plait::explain
