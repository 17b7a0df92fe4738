#pragma once
// Combines a window's events into haplotypes by a beam search, from left to right. All combinations are kept while they
// fit the limit. Beyond it the reads vote, because the graph has lost the phase of its bubbles and the genotyper needs
// the true haplotypes. The reference always stays in the beam. See docs/architecture.md, "Assembly".

#include <array>

#include "graph/event_list.hpp"
#include "plait/detail/exec/lanes.hpp"
#include "plait/detail/types/window_batch.hpp"

namespace plait::graph {

struct Assembly {
  std::array<Event, kMaxEvents> events;
  std::array<u64, kMaxHaplotypes> haplotypes;
  int event_count;
  int haplotype_count;
  AssemblyStatus status;

  [[nodiscard]] PLAIT_HD std::span<const Event> sorted_events() const {
    return {events.data(), static_cast<std::size_t>(event_count)};
  }
};

struct Voter {
  u64 shows;   ///< the events that this read supports
  u64 denies;  ///< the events that it spans without supporting them
};

using Voters = std::array<Voter, kMaxVoters>;

struct SearchScratch {
  static constexpr int kBeamRoom = 2 * kMaxHaplotypes;
  std::array<FoundEvent*, kMaxEvents> sorted;
  std::array<u64, kMaxEvents> clashes;  ///< the earlier events that each cannot follow
  std::array<Range, kMaxEvents> spans;  ///< what a read must cover to deny each
  std::array<u64, kMaxEvents> neighbours;
  std::array<u64, kBeamRoom> beam;
  std::array<u64, kBeamRoom> scores;
  int beam_size;
  std::array<u64, 256> probed;  ///< the events whose probes begin with each four bases
  std::array<u64, 64> fits;     ///< for each of 64 voters, the members of the beam that contradict it least
  /// Sets of voters, 64 to a word: those that each member fits, and those by how many chosen members fit them.
  std::array<std::array<u64, kBeamRoom>, kMaxVoters / 64> fitted;
  std::array<std::array<u64, kMaxExplained + 1>, kMaxVoters / 64> explained;
};

template <LaneGroup Lanes>
class HaplotypeSearch {
 public:
  PLAIT_HD HaplotypeSearch(Lanes lanes, const WindowInput& window, SearchScratch& scratch, Voters& voters,
                           Assembly& out)
      : lanes_(lanes), window_(&window), scratch_(&scratch), polled_(&voters), out_(&out) {}

  PLAIT_HD void run(EventList& events, int limit) {
    sort_events(events);
    for (int event = 0; event < events.count; ++event) {
      extend(event);
      if (scratch_->beam_size <= limit) continue;
      if (voters_ < 0) poll_reads();
      narrow(event, limit);
    }
    write_distinct();
  }

 private:
  /// Breaks ties in favour of fewer events, and then of earlier ones.
  PLAIT_HD static bool simpler(u64 a, u64 b) {
    return count_bits(a) != count_bits(b) ? count_bits(a) < count_bits(b) : a < b;
  }

  [[nodiscard]] PLAIT_HD bool spells_better(u64 a, u64 b) const {
    int saving = 0;
    for (u64 left = a ^ b; left != 0; left &= left - 1)
      saving += (has_bit(b, lowest_bit(left)) ? 1 : -1) * alignment_cost(out_->events[lowest_bit(left)]);
    return saving != 0 ? saving > 0 : simpler(a, b);
  }

  PLAIT_HD void sort_events(EventList& events) {
    lanes_.once([&] {
      out_->event_count = events.count;
      scratch_->beam[0] = 0;
      scratch_->beam_size = 1;
    });
    lanes_.each(events.count, [&](int index) {
      int rank = 0;
      for (int other = 0; other < events.count; ++other) {
        if (events.found[other].event < events.found[index].event) ++rank;
      }
      scratch_->sorted[rank] = &events.found[index];
      out_->events[rank] = events.found[index].event;
    });
    lanes_.each(events.count, [&](int event) {
      u64 clashes = 0;
      for (int earlier = 0; earlier < event; ++earlier) {
        if (!can_follow(out_->events[earlier], out_->events[event], window_->ref)) clashes |= bit(earlier);
      }
      scratch_->clashes[event] = clashes;
    });
  }

  PLAIT_HD void extend(int event) {
    const int size = scratch_->beam_size;
    int count = size;
    for (int first = 0; first < size; first += Lanes::kWidth) {
      const int members = min_of(Lanes::kWidth, size - first);
      const u64* beam = &scratch_->beam[first];
      const u32 free = lanes_.which(members, [&](int i) { return (beam[i] & scratch_->clashes[event]) == 0; });
      lanes_.each(members, [&](int i) {
        if (has_bit(free, i)) scratch_->beam[count + count_bits(free & (bit(i) - 1))] = beam[i] | bit(event);
      });
      count += count_bits(free);
    }
    lanes_.once([&] { scratch_->beam_size = count; });
  }

  PLAIT_HD void poll_reads() {
    lanes_.each(out_->event_count, [&](int index) {
      const Event& event = out_->events[index];
      scratch_->spans[index] = Range{event.pos, rightmost_end(event, window_->ref)}.padded(kSpanMargin);
      Probe& probe = scratch_->sorted[index]->probe;
      const int needed = max_of(kMinProbeLength, probe.longest_match(window_->ref) + 1);
      probe.length = needed <= probe.length ? needed : 0;
    });
    lanes_.each(out_->event_count, [&](int event) {
      u64 neighbours = 0;
      for (int other = 0; other < out_->event_count; ++other) {
        if (are_neighbours(scratch_->spans[event], scratch_->spans[other])) neighbours |= bit(other);
      }
      scratch_->neighbours[event] = neighbours;
    });
    lanes_.each(size_of(scratch_->probed), [&](int start) { scratch_->probed[start] = 0; });
    lanes_.once([&] {
      for (int event = 0; event < out_->event_count; ++event) {
        const Probe& probe = scratch_->sorted[event]->probe;
        if (probe.length > 0) scratch_->probed[probe.bases & 255] |= bit(event);
      }
    });
    const int reads = size_of(window_->slices);
    voters_ = min_of(reads, kMaxVoters);
    lanes_.each(voters_, [&](int voter) { (*polled_)[voter] = poll(window_->slices[i64{voter} * reads / voters_]); });
  }

  /// The events whose probes occur in `bases`.
  [[nodiscard]] PLAIT_HD u64 probes_in(Bases bases) const {
    u64 found = 0;
    u64 ahead = 0;
    for (int start = size_of(bases) - 1, known = 0; start >= 0; --start) {
      known = bases[start] == kN ? 0 : known + 1;
      ahead = (ahead << 2) | (bases[start] & 3);
      for (u64 left = scratch_->probed[ahead & 255]; left != 0; left &= left - 1) {
        const Probe& probe = scratch_->sorted[lowest_bit(left)]->probe;
        if (probe.length <= known && (ahead ^ probe.bases) << (64 - (2 * probe.length)) == 0)
          found |= bit(lowest_bit(left));
      }
    }
    return found;
  }

  [[nodiscard]] PLAIT_HD Voter poll(const Slice& read) const {
    Voter voter{};
    for (int event = 0; event < out_->event_count; ++event) {
      const int seed = scratch_->sorted[event]->seed;
      if (seed >= 0 && has_bit(read.shown_seeds, seed)) voter.shows |= bit(event);
    }
    const u64 aligned = voter.shows;
    const u64 probed = probes_in(read.bases.of(window_->bases));
    for (int event = 0; event < out_->event_count; ++event) {
      if (has_bit(aligned, event)) continue;
      const Range span = scratch_->spans[event];
      const bool passes = read.aligned.begin <= span.begin && span.end <= read.aligned.end;
      const bool aligned_otherwise = passes && (aligned & scratch_->neighbours[event]) != 0;
      if (!aligned_otherwise && has_bit(probed, event)) {
        voter.shows |= bit(event);
      } else if (passes) {
        voter.denies |= bit(event);
      }
    }
    return voter;
  }

  /// A greedy set cover: keeps the reference and then, one by one, the member that best fits the least explained reads.
  PLAIT_HD void narrow(int last_event, int limit) {
    const u64 decided = ~u64{0} >> (63 - last_event);
    tabulate_fits(decided);
    u64 chosen = 0;
    for (int round = 0; count_bits(chosen | 1) < limit; ++round) {
      const auto standing = [&](int member) {
        return has_bit(chosen, member) ? 0 : (votes_for(member, round) << 16) | scratch_->scores[member];
      };
      const int winner = static_cast<int>(lanes_.highest(scratch_->beam_size, standing) & 255);
      chosen |= bit(winner);
      lanes_.each(voter_words(), [&](int word) {
        std::array<u64, kMaxExplained + 1>& explained = scratch_->explained[word];
        for (int times = min_of(round, kMaxExplained - 1); times >= 0; --times) {
          explained[times + 1] |= explained[times] & scratch_->fitted[word][winner];
          explained[times] &= ~scratch_->fitted[word][winner];
        }
      });
    }
    lanes_.once([&] {
      int kept = 1;
      for (int member = 1; member < scratch_->beam_size; ++member) {
        if (has_bit(chosen, member)) scratch_->beam[kept++] = scratch_->beam[member];
      }
      scratch_->beam_size = kept;
    });
  }

  [[nodiscard]] PLAIT_HD u64 fits_of(const Voter& voter, u64 decided) const {
    const u64 shows = voter.shows & decided;
    const u64 denies = voter.denies;
    int fewest = kMaxEvents + 1;
    u64 fits = 0;
    for (int member = 0, size = scratch_->beam_size; member < size; ++member) {
      const u64 haplotype = scratch_->beam[member];
      const int contradictions = count_bits((shows & ~haplotype) | (denies & haplotype));
      fits = (contradictions < fewest ? 0 : fits) | (u64{contradictions <= fewest} << member);
      fewest = min_of(fewest, contradictions);
    }
    return fits;
  }

  [[nodiscard]] PLAIT_HD int voter_words() const { return (voters_ + 63) / 64; }

  /// Also gives each member a score that breaks ties, and whose lowest byte is the member.
  PLAIT_HD void tabulate_fits(u64 decided) {
    for (int word = 0; word < voter_words(); ++word) {
      const int count = min_of(64, voters_ - (64 * word));
      lanes_.each(count, [&](int i) { scratch_->fits[i] = fits_of((*polled_)[(64 * word) + i], decided); });
      lanes_.each(scratch_->beam_size, [&](int member) {
        u64 fitted = 0;
        for (int i = count - 1; i >= 0; --i) fitted = (fitted << 1) | ((scratch_->fits[i] >> member) & 1);
        scratch_->fitted[word][member] = fitted;
      });
    }
    lanes_.each(scratch_->beam_size, [&](int member) {
      int beaten = 1;
      for (int other = 0; other < scratch_->beam_size; ++other)
        beaten += simpler(scratch_->beam[member], scratch_->beam[other]) ? 1 : 0;
      scratch_->scores[member] = (beaten << 8) | member;
    });
    lanes_.each(voter_words(), [&](int word) { scratch_->explained[word] = {~u64{0}}; });
  }

  /// `rounds` is the number of members chosen so far.
  [[nodiscard]] PLAIT_HD u64 votes_for(int member, int rounds) const {
    u64 votes = 0;
    for (int word = 0; word < voter_words(); ++word) {
      const u64 fitted = scratch_->fitted[word][member];
      for (int times = min_of(rounds, kMaxExplained); times >= 0; --times)
        votes += u64{vote_weight(times)} * count_bits(fitted & scratch_->explained[word][times]);
    }
    return votes;
  }

  /// Two sets of events may give the same sequence, and would split its posterior, so only the cheaper is kept. The
  /// beam is ascending, because each extension appends a higher bit.
  PLAIT_HD void write_distinct() {
    const int size = scratch_->beam_size;
    lanes_.each(size, [&](int member) {
      u64 hash = 1;
      if (out_->event_count > 1) {
        apply_events(window_->ref, {0, size_of(window_->ref)}, out_->sorted_events(), scratch_->beam[member],
                     [&](u8 base) { hash = mix(hash + base + 1); });
      }
      scratch_->scores[member] = out_->event_count > 1 ? hash : member;
    });
    int count = 0;
    for (int first = 0; first < size && out_->event_count > 0; first += Lanes::kWidth) {
      const int members = min_of(Lanes::kWidth, size - first);
      const u32 kept = lanes_.which(members, [&](int i) { return !has_better_spelling(first + i); });
      lanes_.each(members, [&](int i) {
        if (has_bit(kept, i)) out_->haplotypes[count + count_bits(kept & (bit(i) - 1))] = scratch_->beam[first + i];
      });
      count += count_bits(kept);
    }
    lanes_.once([&] { out_->haplotype_count = count; });
  }

  [[nodiscard]] PLAIT_HD bool has_better_spelling(int member) const {
    for (int other = 0; other < scratch_->beam_size; ++other) {
      if (scratch_->scores[other] == scratch_->scores[member] &&
          spells_better(scratch_->beam[other], scratch_->beam[member]))
        return true;
    }
    return false;
  }

  Lanes lanes_;
  const WindowInput* window_;
  SearchScratch* scratch_;
  Voters* polled_;
  Assembly* out_;
  int voters_ = -1;  ///< negative until the reads have been polled
};

}  // namespace plait::graph
