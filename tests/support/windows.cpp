#include "tests/support/windows.hpp"

#include <algorithm>
#include <cctype>

namespace plait {

std::string to_string(const Event& event) {
  std::string text = std::to_string(event.pos) + ":" + std::to_string(event.ref_length) + ">";
  for (int i = 0; i < event.alt_length; ++i) text += decode_base(event.alt_base(i));
  return text;
}

}  // namespace plait

namespace plait::test {
namespace {

std::string random_window_reference(Random& random) {
  std::string ref = random.bases(random.between(10, 120));
  for (int pieces = random.between(0, 4); pieces > 0; --pieces) {
    const int kind = random.between(0, 9);
    if (kind < 3) {
      const std::string unit = random.bases(random.between(1, 6));
      ref += tandem(unit, random.between(8, 80));
    } else if (kind == 3) {
      const int start = random.between(0, size_of(ref) - 1);
      ref += ref.substr(start, random.between(15, 70));
    } else if (kind == 4) {
      ref += 'N';
    }
    ref += random.bases(random.between(5, 90));
  }
  return ref;
}

Event random_event(Random& random, const std::string& ref) {
  const int pos = random.between(0, size_of(ref) - 1);
  const int length = random.chance(0.8) ? random.between(1, 6) : random.between(7, 150);
  const int kind = random.between(0, 9);
  if (kind < 6) return Event::snp(pos, encode_base(random.other_base(ref[pos])));
  if (kind < 8) return Event::deletion(pos, std::min(length, size_of(ref) - pos));
  std::string copied = ref.substr(pos, length);
  std::ranges::replace(copied, 'N', 'A');
  return insertion(pos, kind == 8 ? copied : random.bases(length));
}

std::vector<Event> random_events(Random& random, const std::string& ref) {
  const std::vector<u8> codes = encode_bases(ref);
  std::vector<Event> events;
  for (int count = random.between(0, random.chance(0.2) ? 50 : 6); count > 0; --count) {
    Event event = random_event(random, ref);
    const bool callable = left_align(event, codes) && has_known_reference(event, codes);
    if (callable && std::ranges::count(events, event) == 0) events.push_back(event);
  }
  std::sort(events.begin(), events.end());  // NOLINT(modernize-use-ranges): Event has only < and ==
  return events;
}

u64 random_haplotype(Random& random, const std::vector<Event>& events, Bases ref) {
  u64 haplotype = 0;
  for (int index = 0, last = -1; index < size_of(events); ++index) {
    if (!random.chance(0.5) || (last >= 0 && !can_follow(events[last], events[index], ref))) continue;
    haplotype |= bit(index);
    last = index;
  }
  return haplotype;
}

std::string with_errors(Random& random, std::string bases, double rate) {
  for (char& base : bases) {
    if (random.chance(rate)) base = random.other_base(base);
    if (random.chance(0.004)) base = static_cast<char>(std::tolower(base));
  }
  return bases;
}

}  // namespace

Event insertion(int pos, const std::string& bases) {
  return Event::insertion(pos, size_of(bases), [&](int i) { return encode_base(bases[i]); });
}

WindowMaker::WindowMaker(WindowBatch& batch, const std::string& ref) : batch_(&batch) {
  const std::size_t first = batch.ref.size();
  std::ranges::copy(encode_bases(ref), std::back_inserter(batch.ref));
  batch.windows.push_back({extent_since(batch.ref, first), extent_since(batch.slices, batch.slices.size()),
                           extent_since(batch.seeds, batch.seeds.size())});
}

void WindowMaker::add_read(const std::string& bases, Range aligned, u64 shown_seeds) {
  BaseColumns& columns = batch_->columns;
  const std::size_t first = columns.bases.size();
  for (const char base : bases) {
    columns.bases.push_back(encode_base(base));
    columns.quals.push_back(std::islower(base) != 0 ? 5 : 30);
    columns.insertion_quals.push_back(40);
    columns.deletion_quals.push_back(35);
    columns.extension_quals.push_back(10);
  }
  batch_->slices.push_back(
      {extent_since(columns.bases, first), aligned, static_cast<u32>(batch_->windows.size() - 1), shown_seeds});
  ++batch_->windows.back().slices.count;
}

void WindowMaker::add_reads(const std::string& bases, int count) {
  const Range whole{0, static_cast<int>(batch_->windows.back().ref.count)};
  for (; count > 0; --count) add_read(bases, whole);
}

void WindowMaker::add_seed(const Event& seed) {
  batch_->seeds.push_back(seed);
  ++batch_->windows.back().seeds.count;
}

void add_random_window(Random& random, WindowBatch& batch) {
  const std::string ref = random_window_reference(random);
  const std::vector<u8> codes = encode_bases(ref);
  const std::vector<Event> events = random_events(random, ref);
  WindowMaker window(batch, ref);
  const int seeds = random.between(0, size_of(events));
  for (int seed = 0; seed < seeds; ++seed) window.add_seed(events[seed]);

  if (random.chance(0.1)) batch.windows.back().ploidy = random.between(1, 20);

  const double error_rate = random.chance(0.15) ? 0.04 : 0.003;
  // Errors that come twice survive pruning, and tangle the graph.
  const int duplicates = random.chance(0.25) ? 2 : 1;
  const int reads = random.chance(0.03) ? random.between(200, 600) : random.between(0, 40);
  const u32 copies = 2 * random.between(1, random.chance(0.2) ? 3 : 1);
  for (u32 copy = 0; copy < copies; ++copy) {
    const u64 haplotype = random_haplotype(random, events, codes);
    std::string text;
    apply_events(codes, {0, size_of(ref)}, events, haplotype, [&](u8 base) { text += decode_base(base); });
    for (int read = 0; read < reads; ++read) {
      const int start = random.between(-60, size_of(text));
      const Range part = Range{start, start + random.between(60, 150)}.within({0, size_of(text)});
      if (part.empty()) continue;
      u64 shown = 0;
      for (int seed = 0; seed < seeds; ++seed) shown |= part.contains(events[seed].pos) ? haplotype & bit(seed) : 0;
      const std::string bases = with_errors(random, text.substr(part.begin, part.length()), error_rate);
      for (int twin = 0; twin < duplicates; ++twin) window.add_read(bases, part, shown);
    }
  }
}

}  // namespace plait::test
