// Random windows, on one lane and on several.

#include "callers/calls/window_call.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "src/output/vcf_style.hpp"
#include "tests/support/random.hpp"
#include "tests/support/thread_lanes.hpp"
#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

/// A batch of one window. Its reads come from all its haplotypes, in uneven shares.
class RandomWindow {
 public:
  explicit RandomWindow(u64 seed) : random_(seed) {
    ref_ = encode_bases(random_.bases(20) + tandem("CA", 40) + random_.bases(40));
    events_ = {Event::snp(5, (ref_[5] + 1) % 4),
               Event::snp(5, (ref_[5] + 2) % 4),
               insertion(20, tandem("CA", 2)),
               insertion(20, tandem("CA", 32)),
               Event::deletion(20, 2),
               Event::deletion(70, 8),
               Event::snp(74, (ref_[74] + 1) % 4),
               Event::snp(90, (ref_[90] + 1) % 4)};
    std::ranges::sort(events_, std::less());
    const auto one_or_none = [&](int first, int count) { return (bit(random_.between(0, count)) >> 1) << first; };
    for (int left = random_.between(1, 9); left > 0; --left)
      haplotypes_.push_back(one_or_none(0, 2) | one_or_none(2, 3) | one_or_none(5, 2) | one_or_none(7, 1));
    std::ranges::sort(haplotypes_);
    haplotypes_.erase(std::ranges::unique(haplotypes_).begin(), haplotypes_.end());
    for (int left = random_.between(10, 70); left > 0; --left) add_read();

    outcome_.events = whole(events_);
    group_ = {whole(reads_), whole(haplotypes_), 0};
    window_.owned = window_.core = window_.span = window_.ref = {0, size_of(ref_)};
    batch_window_.ref = whole(ref_);
    request_.genotype.ploidy = std::array{2, 2, 2, 1, 3}[seed % 5];
    if (seed % 3 == 0) request_.genotype.copies.collapsed = {0.2, 0.5};
    rates_.contamination = seed % 4 == 0 ? 0.05 : 0;
  }

  /// The lines of its VCF and gVCF, from `call(job)`, or nothing if it is left to the host.
  template <class Call>
  std::optional<std::string> lines(Call call, std::size_t record_room = 1 << 16) {
    calls::CalledWindow called{};
    std::vector<std::byte> records(record_room);
    u32 record_bytes = 0;
    const u64 first_at_event = 0;
    const BatchResultView result{{&outcome_, 1}, events_, {&group_, 1}, haplotypes_, {}, {}, sums_};
    call(calls::CallJob{{{&request_, 1}, rates_, {.allele_annotations = true}, true},
                        {&window_, 1},
                        {result, {&first_at_event, 1}, at_events_, reads_, costs_},
                        {&batch_window_, 1},
                        ref_,
                        calls::workspace_bytes(sums_.size()),
                        &called,
                        records,
                        &record_bytes});
    if (!called.is_called) return {};
    ScoredWindow place;
    place.ref = ref_;
    place.events = events_;
    std::string text;
    output::VcfStyle style;
    style.by_allele = true;
    for (const Extent part : {called.vcf, called.gvcf}) {
      std::vector<Variant> variants;
      calls::CalledBatch{{}, records}.append_variants(place, part, variants);
      for (const Variant& variant : variants) vcf::append_line("chr1", output::record_of(variant, style), text);
      style.gvcf = true;
    }
    return text;
  }

 private:
  void add_read() {
    const int most = size_of(haplotypes_) - 1;
    const u64 source = haplotypes_[random_.between(random_.between(0, most), most)];
    const u64 covered = random_.next() | random_.next();
    const bool is_mate = reads_.size() % 4 == 1;
    reads_.push_back({static_cast<u32>(reads_.size() - (is_mate ? 1 : 0)), 0, static_cast<u8>(random_.between(15, 60)),
                      random_.chance(0.5), 100});
    costs_.push_back(0);
    for (const u64 haplotype : haplotypes_)
      sums_.push_back(pairhmm::Scale<float>::kStart * std::pow(0.003F, count_bits((haplotype ^ source) & covered)));
    for (int event = 0; event < size_of(events_); ++event)
      at_events_.push_back({static_cast<u16>(random_.between(0, 50)), static_cast<u8>(random_.between(10, 40)),
                            has_bit(covered, event)});
  }

  Random random_;
  model::ErrorModel model_{model::default_model(std::array{LibraryName{"a", ""}})};
  model::SampleRates rates_ = model_.rates_of(0);
  std::vector<u8> ref_;
  std::vector<Event> events_;
  std::vector<u64> haplotypes_ = {0};
  std::vector<ReadSummary> reads_;
  std::vector<int> costs_;
  std::vector<float> sums_;
  std::vector<ReadAtEvent> at_events_;
  WindowOutcome outcome_;
  PairGroup group_;
  Window window_;
  BatchWindow batch_window_;
  calls::WindowRequest request_;
};

void call_on_threads(const calls::CallJob& job) {
  std::vector<std::byte> quick(2048);
  std::vector<std::byte> bulk(job.workspace_bytes);
  ThreadLanes::run([&](ThreadLanes lanes) { calls::call_window(lanes, Workspace(quick, bulk), job, 0); });
}

TEST(WindowCall, GivesTheSameRecordsOnSeveralLanes) {
  std::string all;
  for (u64 seed = 0; seed < 20; ++seed) {
    RandomWindow window(seed);
    const std::optional<std::string> expected = window.lines(calls::call_windows_on_host);
    ASSERT_TRUE(expected.has_value()) << seed;
    EXPECT_EQ(window.lines(call_on_threads), expected) << seed;
    all += expected.value_or("");
  }
  for (const char* shown : {"\tCollapsedCopy\t", "\tForeignReads\t", "\t1|0:", ",*", "<NON_REF>"})
    EXPECT_NE(all.find(shown), std::string::npos) << shown;
}

TEST(WindowCall, LeavesAWindowToTheHostIfItsWorkOrItsRecordsDoNotFit) {
  RandomWindow window(1);
  ASSERT_NE(window.lines(calls::call_windows_on_host).value_or(""), "");
  EXPECT_FALSE(window.lines(calls::call_windows_on_host, sizeof(records::RecordHead)).has_value());
  const auto in_little_memory = [](calls::CallJob job) {
    job.workspace_bytes = 4096;
    calls::call_windows_on_host(job);
  };
  EXPECT_FALSE(window.lines(in_little_memory).has_value());
}

}  // namespace
}  // namespace plait::test
