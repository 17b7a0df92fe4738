#include "src/commands/explain/story.hpp"

#include <algorithm>

#include "src/commands/explain/verdict.hpp"

namespace plait::explain {
namespace {

std::string events_text(const SiteQuery& site, const std::vector<Event>& events) {
  std::string text;
  for (const Event& event : events) text.append(text.empty() ? "" : " + ").append(site.allele_text(event));
  return text.empty() ? "reference" : text;
}

Chapter site_chapter(const SiteQuery& site) {
  const auto letters = [&](Range range) { return decode_bases(site.ref().of(range.within(site.ref().range()))); };
  constexpr int kBasesBefore = 20;
  constexpr int kBasesAfter = 30;
  Chapter chapter{"Site", {}};
  chapter.add("{}:{} lies in {}[{}]{}.", site.contig_info.name, site.pos + 1,
              letters({site.pos - kBasesBefore, site.pos}), letters({site.pos, site.pos + 1}),
              letters({site.pos + 1, site.pos + 1 + kBasesAfter}));
  if (!site.events.empty()) chapter.add("Left-aligned, the allele is {}.", events_text(site, site.events));
  return chapter;
}

Chapter reads_chapter(const reads::ReadCounts& reads) {
  return {"Reads",
          {fmt::format("{} reads lie over the site: {} kept, {} dropped{}.", reads.total(), reads.kept(),
                       reads.dropped(), reads.dropped() > 0 ? " (" + reasons_of(reads) + ")" : "")}};
}

Chapter evidence_chapter(const Findings& findings) {
  Chapter chapter{"Evidence", {}};
  for (const auto& [event, evidence] : findings.pileup.events) {
    std::string line = fmt::format("{} is in the alignments of {} kept reads ({} forward, {} reverse)",
                                   findings.site.allele_text(event), evidence.kept, evidence.kept - evidence.reverse,
                                   evidence.reverse);
    if (evidence.dropped.total() > 0) line += " and of dropped ones (" + reasons_of(evidence.dropped) + ")";
    if (evidence.kept > 0) line += fmt::format("; a candidate needs {}", evidence.best_needed);
    chapter.lines.push_back(line + ".");
  }
  if (chapter.lines.empty()) chapter.add("No read's alignment has a trusted mismatch or a gap that starts here.");
  return chapter;
}

Chapter window_chapter(const SiteQuery& site, const WindowFindings& found) {
  Chapter chapter{"Window", {}};
  chapter.add("It reports {}, and assembles {} fragments on {}.", region_name(site.contig_info, found.window.owned),
              found.fragments, region_name(site.contig_info, found.window.ref));
  if (found.left_out.duplicates > 0)
    chapter.add("{} more have the same two ends as another, and were left out as copies.", found.left_out.duplicates);
  if (found.left_out.downsampled > 0)
    chapter.add("{} more were left out to cap the depth.", found.left_out.downsampled);
  chapter.add("{} candidate alleles go on haplotypes whatever the graph gives{}.", found.seeds.size(),
              found.window.seeds_capped ? "; there were more than the limit" : "");
  return chapter;
}

Chapter assembly_chapter(const SiteQuery& site, const WindowFindings& found) {
  Chapter chapter{"Assembly", {}};
  for (const graph::GraphReport& round : found.rounds) {
    const auto novel = std::ranges::count_if(round.edges, [](const auto& entry) { return entry.second.ref_pos < 0; });
    chapter.add(
        "k = {}: of {} k-mers, {} were pruned for having fewer than {} reads, and {} that the reference "
        "lacks were kept. They give {} branch{}{}.",
        round.k, round.edges.size() + round.pruned.size(), round.pruned.size(), round.least_needed, novel,
        round.branches, round.branches == 1 ? "" : "es", round.cyclic ? ", and the graph has a cycle" : "");
    if (round.pruned.empty()) continue;
    const auto& heaviest = *std::ranges::max_element(round.pruned, {}, [](const auto& edge) { return edge.weight; });
    if (heaviest.weight > 1)
      chapter.lines.back() +=
          fmt::format(" The commonest pruned k-mer, {}, was in {} reads.", heaviest.kmer, heaviest.weight);
  }
  if (found.status.capped) chapter.add("A limit on k-mers, branches or events left something out.");
  for (const Event& event : found.events) {
    const bool seed = std::ranges::find(found.seeds, event) != found.seeds.end();
    chapter.add("{} {}.", site.allele_text(event),
                seed ? "is a candidate from the alignments" : "was found only by the graph");
  }
  if (found.events.empty()) chapter.add("No allele was found.");
  return chapter;
}

Chapter haplotypes_chapter(const Findings& findings, const WindowFindings& found) {
  Chapter chapter{"Haplotypes", {}};
  int undecided = found.fragments;
  for (int index = 0; index < size_of(found.haplotypes); ++index) {
    chapter.add("h{}: {} fragments favour {}.", index, found.haplotypes[index].fragments,
                haplotype_text(findings, found, index));
    undecided -= found.haplotypes[index].fragments;
  }
  chapter.add("{} fragments fit several about as well.", undecided);
  if (found.has_unexplained_reads) chapter.add("Many reads fit none of them.");
  return chapter;
}

void describe_sample(const Findings& findings, const std::string& name, const SampleFindings& sample,
                     Chapter& chapter) {
  constexpr std::size_t kShown = 6;
  chapter.add("{}: fragments for each allele: {}. The chosen haplotypes have {}.", name,
              fmt::join(sample.favouring, ", "), fmt::join(sample.chosen, "/"));
  for (const GenotypePosterior& genotype :
       std::span(sample.genotypes).first(std::min(kShown, sample.genotypes.size()))) {
    chapter.add("  {} has posterior {:.4g} ({:.4g} before artefacts were weighed).", fmt::join(genotype.alleles, "/"),
                genotype.final, genotype.plain);
  }
  for (const auto& [artefact, events] : sample.artefacts) {
    chapter.add("  The reads of the haplotype with {} are better explained otherwise: {}.",
                events.empty() ? "no variant" : events_text(findings.site, events), artefact_of(artefact));
  }
}

Chapter genotypes_chapter(const Findings& findings) {
  Chapter chapter{"Genotypes", {}};
  for (const SiteFindings& site : findings.sites) {
    for (int allele = 1; allele < size_of(site.alleles); ++allele) {
      if (allele == site.spanned) {
        chapter.add("Allele {} is a deletion that starts earlier.", allele);
      } else {
        chapter.add("Allele {} is {}, with prior {:.2g}.", allele, events_text(findings.site, site.alleles[allele]),
                    site.priors[allele]);
      }
    }
    describe_sample(findings, findings.samples[findings.sample], site.sample, chapter);
  }
  if (findings.sites.empty()) chapter.add("No haplotype has an allele that starts here.");
  return chapter;
}

Chapter filters_chapter(const Findings& findings) {
  Chapter chapter{"Filters", {}};
  chapter.add(
      "A record passes with QUAL {} or more, unless its allele is rejected or it conflicts with a "
      "neighbouring window's deletion.",
      findings.min_quality);
  chapter.lines.emplace_back(findings.records.empty() ? "No record is written." : "The output has:");
  chapter.lines.insert(chapter.lines.end(), findings.lines.begin(), findings.lines.end());
  return chapter;
}

}  // namespace

std::string haplotype_text(const Findings& findings, const WindowFindings& window, int haplotype) {
  return events_text(findings.site, select_events(window.events, window.haplotypes[haplotype].events));
}

std::vector<Chapter> story_of(const Findings& findings) {
  std::vector chapters = {site_chapter(findings.site), reads_chapter(findings.pileup.reads),
                          evidence_chapter(findings)};
  if (findings.samples.size() > 1) {
    chapters.push_back(
        {"Samples",
         {fmt::format("Each of the {} samples is called alone, and then all are genotyped together. What follows is of "
                      "{}, whose own call comes nearest to the allele. --sample-name shows another alone.",
                      findings.samples.size(), findings.samples[findings.sample])}});
  }
  if (!findings.window) {
    chapters.push_back({"Window", {"No candidate allele or soft clip is near enough to open a window here."}});
    return chapters;
  }
  const WindowFindings& window = *findings.window;
  chapters.insert(chapters.end(), {window_chapter(findings.site, window), assembly_chapter(findings.site, window)});
  if (window.haplotypes.empty()) return chapters;
  chapters.insert(chapters.end(),
                  {haplotypes_chapter(findings, window), genotypes_chapter(findings), filters_chapter(findings)});
  return chapters;
}

std::string explain_text(const Findings& findings) {
  std::string text;
  for (const Chapter& chapter : story_of(findings)) {
    text += chapter.title + "\n";
    for (const std::string& line : chapter.lines) text += "  " + line + "\n";
  }
  return text + "\n" + verdict_of(findings) + "\n";
}

}  // namespace plait::explain
