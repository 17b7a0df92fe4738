#pragma once

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "src/io/alignments/alignment_handles.hpp"

namespace plait::alignments {

/// htslib decodes a whole CRAM slice again for each query. This keeps the records that reach the current one, so that a
/// query that starts among them can go on from the last.
class RecentRecords {
 public:
  /// Keeps the current record, and replaces it with a spare one.
  void pass(hts::SamRecord& current) {
    constexpr std::size_t kMostKept = 10'000;
    const hts_pos_t pos = current->core.pos;
    for (; !passed_.empty() && (bam_endpos(passed_.front().get()) <= pos || passed_.size() >= kMostKept);
         passed_.pop_front()) {
      complete_from_ = std::max(complete_from_, bam_endpos(passed_.front().get()));
      spare_.push_back(std::move(passed_.front()));
    }
    passed_.push_back(std::exchange(current, take_spare()));
  }

  /// Queues the records that reach past `begin`, up to the current one. False if some of them are gone or still to
  /// come.
  bool go_back(int begin, hts::SamRecord& current) {
    if (begin < complete_from_ || begin > current->core.pos) return false;
    queued_.push_front(std::exchange(current, take_spare()));
    for (; !passed_.empty(); passed_.pop_back()) {
      if (bam_endpos(passed_.back().get()) > begin) queued_.push_front(std::move(passed_.back()));
    }
    complete_from_ = begin;
    return true;
  }

  /// False if none is queued.
  bool take_queued(hts::SamRecord& current) {
    if (queued_.empty()) return false;
    current = std::move(queued_.front());
    queued_.pop_front();
    return true;
  }

  /// For a new query.
  void clear(int begin) {
    passed_.clear();
    queued_.clear();
    complete_from_ = begin;
  }

 private:
  hts::SamRecord take_spare() {
    if (spare_.empty()) spare_.emplace_back(bam_init1());
    hts::SamRecord record = std::move(spare_.back());
    spare_.pop_back();
    if (!record) throw std::bad_alloc();
    return record;
  }

  std::deque<hts::SamRecord> passed_;
  std::deque<hts::SamRecord> queued_;
  std::vector<hts::SamRecord> spare_;
  hts_pos_t complete_from_ = 0;  ///< no record that was dropped reaches past this
};

}  // namespace plait::alignments
