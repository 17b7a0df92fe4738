#include "graph/oracle/assembler.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "graph/oracle/steps.hpp"
#include "graph/rules.hpp"

namespace plait::graph::oracle {
namespace {

struct Origin {
  int seed = -1;
  std::string context;  ///< the bases of the first branch with the event, from just before it
};
using Events = std::map<Event, Origin>;

void add_branch(const std::string& haplotype, Bases ref, Events& events, AssemblyStatus& status) {
  const auto placed = align(decode_bases(ref), haplotype);
  if (!placed) {
    status.capped = true;
    return;
  }
  for (const auto& [unaligned, haplotype_pos] : *placed) {
    Event event = unaligned;
    if (!left_align(event, ref) || !has_known_reference(event, ref)) continue;
    if (!events.contains(event) && size_of(events) == kMaxEvents) {
      status.capped = true;
      continue;
    }
    const int start = std::max(0, haplotype_pos - (unaligned.pos - event.pos) - kProbeLead);
    const std::string context = haplotype.substr(start, kMaxProbeLength);
    if (events[event].context.empty()) events[event].context = context.substr(0, context.find('N'));
  }
}

/// The seeds, and the events of every graph up to the first without a cycle.
Events find_events(const WindowInput& window, const AssemblySettings& settings, AssemblyStatus& status) {
  Events events;
  for (int seed = 0; seed < size_of(window.seeds); ++seed) events[window.seeds[seed]].seed = seed;
  for (int k = kFirstK; k <= kLastK && k < size_of(window.ref); k += kStepK) {
    const DeBruijnGraph graph(window, settings, k);
    if (graph.distinct_kmers() > kMaxKmers) {
      status.capped = true;
      break;
    }
    const Branches branches = find_branches(graph, decode_bases(window.ref), k);
    for (const std::string& haplotype : branches.haplotypes) add_branch(haplotype, window.ref, events, status);
    status.last_k = k;
    status.cyclic = branches.cyclic;
    status.capped = status.capped || branches.capped;
    if (!branches.cyclic) break;
  }
  return events;
}

bool has_probe(const std::string& read, const std::string& context, const std::string& ref) {
  for (std::size_t length = kMinProbeLength; length <= context.size(); ++length) {
    const std::string probe = context.substr(0, length);
    if (ref.find(probe) == std::string::npos) return read.find(probe) != std::string::npos;
  }
  return false;
}

/// Maps each event that a read supports or contradicts to whether it supports it.
using Ballot = std::map<int, bool>;

std::vector<Ballot> poll_reads(const WindowInput& window, const Events& events) {
  const std::string ref = decode_bases(window.ref);
  std::vector<Ballot> ballots(std::min(size_of(window.slices), kMaxVoters));
  for (std::size_t voter = 0; voter < ballots.size(); ++voter) {
    const Slice& read = window.slices[voter * window.slices.size() / ballots.size()];
    const std::string text = decode_bases(read.bases.of(window.bases));
    const auto span_of = [&](const Event& event) {
      return Range{event.pos, rightmost_end(event, window.ref)}.padded(kSpanMargin);
    };
    const auto is_aligned = [&](const Origin& origin) {
      return origin.seed >= 0 && has_bit(read.shown_seeds, origin.seed);
    };
    int index = 0;
    for (const auto& [event, origin] : events) {
      const Range span = span_of(event);
      const bool passes = span.within(read.aligned) == span;
      const bool aligned_otherwise = passes && std::ranges::any_of(events, [&](const auto& other) {
                                       return is_aligned(other.second) && are_neighbours(span, span_of(other.first));
                                     });
      const bool shown = is_aligned(origin) || (!aligned_otherwise && has_probe(text, origin.context, ref));
      if (shown || passes) ballots[voter][index] = shown;
      ++index;
    }
  }
  return ballots;
}

std::pair<int, u64> complexity(u64 haplotype) { return {count_bits(haplotype), haplotype}; }

std::set<u64> least_contradicted(const Ballot& ballot, const std::set<u64>& beam, int last_event) {
  std::map<int, std::set<u64>> by_contradictions;
  for (const u64 haplotype : beam) {
    const auto contradicts = [&](const auto& vote) {
      return vote.first <= last_event && vote.second != has_bit(haplotype, vote.first);
    };
    by_contradictions[static_cast<int>(std::ranges::count_if(ballot, contradicts))].insert(haplotype);
  }
  return by_contradictions.begin()->second;
}

/// A greedy cover of the reads by `limit` haplotypes, of which one is the reference.
std::set<u64> narrow(std::set<u64> beam, const std::vector<Ballot>& ballots, int last_event, int limit) {
  std::vector<std::set<u64>> fits;
  fits.reserve(ballots.size());
  for (const Ballot& ballot : ballots) fits.push_back(least_contradicted(ballot, beam, last_event));
  std::vector<int> times_explained(ballots.size());
  const auto rank = [&](u64 haplotype) {
    i64 votes = 0;
    for (std::size_t read = 0; read < fits.size(); ++read) {
      if (fits[read].contains(haplotype)) votes += vote_weight(times_explained[read]);
    }
    return std::pair(-votes, complexity(haplotype));
  };
  std::set<u64> kept = {0};
  while (size_of(kept) < limit) {
    const u64 winner = std::ranges::min(beam, {}, rank);
    beam.erase(winner);
    kept.insert(winner);
    for (std::size_t read = 0; read < fits.size(); ++read) times_explained[read] += fits[read].contains(winner) ? 1 : 0;
  }
  return kept;
}

/// Adds to the beam, for each member that can take the event, a copy that has it.
void extend(std::set<u64>& beam, const std::vector<Event>& events, int event, Bases ref) {
  for (const u64 haplotype : std::set(beam)) {
    bool fits = true;
    for (int earlier = 0; earlier < event; ++earlier) {
      fits = fits && (!has_bit(haplotype, earlier) || can_follow(events[earlier], events[event], ref));
    }
    if (fits) beam.insert(haplotype | bit(event));
  }
}

/// The cheapest set of events for each sequence, ascending.
std::vector<u64> distinct_sequences(const std::set<u64>& beam, const std::vector<Event>& events, Bases ref) {
  std::map<std::string, std::vector<u64>> by_sequence;
  for (const u64 haplotype : beam) {
    std::string text;
    apply_events(ref, {0, size_of(ref)}, events, haplotype, [&](u8 base) { text += decode_base(base); });
    by_sequence[text].push_back(haplotype);
  }
  const auto cost = [&](u64 haplotype) {
    int sum = 0;
    for (int event = 0; event < size_of(events); ++event)
      sum += has_bit(haplotype, event) ? alignment_cost(events[event]) : 0;
    return std::pair(sum, complexity(haplotype));
  };
  std::set<u64> simplest;
  for (const auto& [text, haplotypes] : by_sequence) simplest.insert(std::ranges::min(haplotypes, {}, cost));
  return {simplest.begin(), simplest.end()};
}

}  // namespace

OracleAssembly assemble(const WindowInput& window, AssemblySettings settings) {
  settings = settings.at_ploidy(window.ploidy);
  OracleAssembly result;
  const Events events = find_events(window, settings, result.status);
  if (events.empty()) return result;
  for (const auto& [event, origin] : events) result.events.push_back(event);

  const std::vector<Ballot> ballots = poll_reads(window, events);
  std::set<u64> beam = {0};
  for (int event = 0; event < size_of(events); ++event) {
    extend(beam, result.events, event, window.ref);
    if (size_of(beam) > settings.max_haplotypes) beam = narrow(beam, ballots, event, settings.max_haplotypes);
  }
  result.haplotypes = distinct_sequences(beam, result.events, window.ref);
  return result;
}

}  // namespace plait::graph::oracle
