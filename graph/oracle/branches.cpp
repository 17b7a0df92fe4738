#include "graph/oracle/steps.hpp"

#include <algorithm>
#include <set>

#include "graph/rules.hpp"

namespace plait::graph::oracle {
namespace {

using KmerEdge = DeBruijnGraph::KmerEdge;
using Path = std::vector<const KmerEdge*>;

class Walker {
 public:
  Walker(const DeBruijnGraph& graph, std::string ref, int k) : graph_(&graph), ref_(std::move(ref)), k_(k) {}

  /// Follows each edge that leaves a unique reference k-mer: all forwards, then backwards those that no walk has met.
  Branches run() {
    found_.cyclic = graph_->reference_repeats();
    for (const bool forward : {true, false}) {
      forward_ = forward;
      for (anchor_ = 0; anchor_ + k_ <= size_of(ref_); ++anchor_) {
        const KmerEdge* start = graph_->edge(ref_.substr(anchor_, k_));
        if (start == nullptr || start->places.size() != 1) continue;
        for (const KmerEdge* exit : graph_->neighbours(start->kmer, forward)) {
          if (!exit->places.empty() || (!forward && met_.contains(exit))) continue;
          queue_ = {{exit}};
          for (int next = 0; next < size_of(queue_); ++next) walk(queue_[next]);
        }
      }
    }
    return found_;
  }

 private:
  void walk(Path path) {
    if (++walks_ > kMaxWalksPerGraph) {
      found_.capped = true;
      return;
    }
    met_.insert(path.begin(), path.end());
    while (std::ranges::count(path, path.back()) == 1) {
      const Path choices = graph_->neighbours(path.back()->kmer, forward_);
      std::vector<int> places;
      for (const KmerEdge* edge : choices) places.insert(places.end(), edge->places.begin(), edge->places.end());
      if (places.size() > 1) break;
      if (places.size() == 1 || choices.empty()) {
        choices.empty() ? recover_tip(bases_of(path)) : rejoin(bases_of(path), places[0]);
        return;
      }
      if (size_of(path) == kMaxBranchLength) {
        found_.capped = true;
        recover_tip(bases_of(path));
        return;
      }
      const KmerEdge* heaviest = *std::ranges::max_element(choices, {}, &KmerEdge::weight);
      for (const KmerEdge* edge : choices) {
        if (edge != heaviest && !met_.contains(edge)) fork(path, edge);
      }
      path.push_back(heaviest);
      met_.insert(heaviest);
    }
    found_.cyclic = true;
  }

  void fork(Path path, const KmerEdge* edge) {
    if (size_of(queue_) == kMaxWalksPerExit) {
      found_.capped = true;
      return;
    }
    met_.insert(edge);
    path.push_back(edge);
    queue_.push_back(path);
  }

  /// The bases that the path adds to its anchor, left to right.
  [[nodiscard]] std::string bases_of(const Path& path) const {
    std::string bases;
    for (const KmerEdge* edge : path) bases += forward_ ? edge->kmer.back() : edge->kmer.front();
    if (!forward_) std::ranges::reverse(bases);
    return bases;
  }

  /// `pos` is where the reference resumes after a forward walk, or stops before a backward one.
  void splice(const std::string& bases, int pos) {
    found_.haplotypes.push_back(forward_ ? ref_.substr(0, anchor_ + k_) + bases + ref_.substr(pos)
                                         : ref_.substr(0, pos) + bases + ref_.substr(anchor_));
  }

  void rejoin(const std::string& bases, int place) {
    if (forward_ ? place <= anchor_ : place >= anchor_) found_.cyclic = true;
    splice(bases, forward_ ? place + k_ - 1 : place + 1);
  }

  void recover_tip(const std::string& bases) {
    if (size_of(bases) <= kTipAnchor || join_tip(bases, kTipAnchor)) return;
    for (int kept = size_of(bases) - 1; kept >= std::max(kLongTip, size_of(bases) / 2); --kept) {
      if (join_tip(bases.substr(forward_ ? 0 : bases.size() - kept, kept), kLongTipAnchor)) return;
    }
  }

  bool join_tip(const std::string& bases, int anchor) {
    const std::string tip = bases.substr(forward_ ? bases.size() - anchor : 0, anchor);
    for (int size = 0; size <= kMaxTipShift; ++size) {
      for (const int replaced : {size_of(bases) + size, size_of(bases) - size}) {
        const int pos = forward_ ? anchor_ + k_ + replaced - anchor : anchor_ - replaced;
        if (pos < 0 || pos > size_of(ref_) || ref_.substr(pos, anchor) != tip) continue;
        splice(bases, forward_ ? pos + anchor : pos);
        return true;
      }
    }
    return false;
  }

  const DeBruijnGraph* graph_;
  std::string ref_;
  int k_;
  int anchor_ = 0;
  bool forward_ = true;
  int walks_ = 0;
  std::vector<Path> queue_;
  std::set<const KmerEdge*> met_;
  Branches found_;
};

}  // namespace

Branches find_branches(const DeBruijnGraph& graph, const std::string& ref, int k) {
  return Walker(graph, ref, k).run();
}

}  // namespace plait::graph::oracle
