#pragma once
// What happened at a site, step by step. Events are in contig positions throughout.

#include <map>
#include <optional>

#include "graph/graph_report.hpp"
#include "src/commands/explain/site_query.hpp"
#include "src/engine/tile_caller.hpp"

namespace plait::explain {

/// The reads whose own alignments show an event.
struct Shown {
  int kept = 0;
  int reverse = 0;  ///< of `kept`
  reads::ReadCounts dropped{};
  /// In the sample that comes nearest to making it a candidate.
  int best_reads = 0;
  int best_needed = 0;
};

struct Pileup {
  reads::ReadCounts reads{};  ///< over the site, by what became of them
  std::map<Event, Shown> events;
  int poor_mismatches = 0;  ///< kept reads that have the asked-for SNP, with too low a quality to count
  int in_primers = 0;       ///< kept reads whose clipped primer lies over the site
};

struct HaplotypeSupport {
  u64 events = 0;
  int fragments = 0;  ///< that favour it over every other
};

struct WindowFindings {
  Window window;
  AssemblyStatus status;
  stages::LeftOut left_out;
  bool has_unexplained_reads = false;
  int fragments = 0;
  std::vector<Event> seeds;
  std::vector<Event> events;
  std::vector<graph::GraphReport> rounds;
  std::string dot;  ///< the last round's graph
  std::vector<HaplotypeSupport> haplotypes;
  std::vector<output::AlignedRow> rows;
};

struct GenotypeChance {
  std::vector<int> alleles;
  double plain = 0;  ///< the posterior before artefacts are weighed
  double final = 0;
};

struct SampleFindings {
  std::vector<GenotypeChance> genotypes;  ///< likeliest first
  std::vector<int> chosen;
  std::vector<int> favouring;                                                ///< fragments, for each allele
  std::vector<std::pair<genotype::Artefact, std::vector<Event>>> artefacts;  ///< with the intruder's events
  std::vector<std::pair<int, VcfFilter>> rejected;                           ///< alleles
};

struct SiteFindings {
  int pos = 0;
  std::vector<std::vector<Event>> alleles;  ///< the reference has no events
  int spanned = -1;                         ///< the allele that is a deletion from before
  std::vector<SampleFindings> samples;
  std::vector<double> priors;  ///< for each allele, of one copy
};

struct Findings {
  SiteQuery site;
  std::vector<std::string> samples;
  Pileup pileup;
  std::optional<WindowFindings> window;
  std::vector<SiteFindings> sites;  ///< those in the query's range
  std::vector<Variant> records;     ///< that start there
  std::vector<std::string> lines;   ///< the same as text
  /// The events of each haplotype that a sample was given in the site's window; none if it went site by site.
  std::vector<std::vector<Event>> chosen;
  double min_quality = 0;
};

/// Calls the site with the code that `plait call` runs, and watches.
Findings investigate(const SiteQuery& site, engine::CallContext context);

}  // namespace plait::explain
