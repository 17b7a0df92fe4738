#pragma once
// What each stage of the caller did at one site. All events are in contig coordinates.

#include <map>
#include <optional>

#include "graph/graph_report.hpp"
#include "src/commands/explain/site_query.hpp"
#include "src/engine/tile_caller.hpp"

namespace plait::explain {

/// The reads whose input alignments show an event.
struct ReadEvidence {
  int kept = 0;
  int reverse = 0;  ///< of `kept`
  reads::ReadCounts dropped{};
  int best_reads = 0;   ///< in the sample that comes nearest to the candidate threshold
  int best_needed = 0;  ///< that sample's threshold
};

struct Pileup {
  reads::ReadCounts reads{};  ///< overlapping the site, by the result of the read filters
  std::map<Event, ReadEvidence> events;
  int low_quality_mismatches = 0;  ///< kept reads that have the queried SNP, with too low a base quality to count
  int in_primers = 0;              ///< kept reads whose clipped primer lies over the site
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

struct GenotypePosterior {
  std::vector<int> alleles;
  double plain = 0;  ///< the posterior without the artefact model
  double final = 0;
};

struct SampleFindings {
  std::vector<GenotypePosterior> genotypes;  ///< likeliest first
  std::vector<int> chosen;
  std::vector<int> favouring;                                                ///< fragments, for each allele
  std::vector<std::pair<genotype::Artefact, std::vector<Event>>> artefacts;  ///< with their haplotypes' events
  std::vector<std::pair<int, VcfFilter>> rejected;                           ///< alleles
};

struct SiteFindings {
  int pos = 0;
  std::vector<std::vector<Event>> alleles;  ///< the reference has no events
  int spanned = -1;                         ///< the allele that is a spanning deletion
  SampleFindings sample;
  std::vector<double> priors;  ///< for each allele, on one chromosome
};

struct Findings {
  SiteQuery site;
  std::vector<std::string> samples;
  /// The sample that `window`, `sites` and `chosen` are of: the one whose own call comes nearest to the allele.
  int sample = 0;
  Pileup pileup;
  std::optional<WindowFindings> window;
  std::vector<SiteFindings> sites;  ///< those in the query's range
  std::vector<Variant> records;     ///< that start there
  std::vector<std::string> lines;   ///< the same as text
  /// The events of each haplotype called in the site's window; empty if it was genotyped site by site.
  std::vector<std::vector<Event>> chosen;
  double min_quality = 0;
};

/// The events that have their bit set in `mask`, shifted by `origin`.
std::vector<Event> select_events(std::span<const Event> events, u64 mask, int origin = 0);

/// Counts what the alignments of the kept and the dropped reads show at the site.
Pileup pile_up(const SiteQuery& site, const engine::CallContext& context);

/// Runs the same code as `plait call` on the site, and records its intermediate results.
Findings investigate(const SiteQuery& site, engine::CallContext context);

}  // namespace plait::explain
