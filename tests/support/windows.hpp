#pragma once
// Batches of windows, made without a BAM file.

#include <ostream>
#include <string>
#include <vector>

#include "plait/detail/types/window_batch.hpp"
#include "tests/support/random.hpp"
#include "tests/support/window_batch.hpp"

namespace plait {

/// Such as "12:1>A", "12:3>" and "12:0>ACG": position, bases removed, bases added.
std::string to_string(const Event& event);
inline std::ostream& operator<<(std::ostream& out, const Event& event) { return out << to_string(event); }

}  // namespace plait

namespace plait::test {

Event insertion(int pos, const std::string& bases);

/// Appends one window to a batch.
class WindowMaker {
 public:
  WindowMaker(WindowBatch& batch, const std::string& ref);

  /// The read has Q30, but for Q5 at its lower-case bases. Samples must come in order.
  void add_read(const std::string& bases, Range aligned = {}, u64 shown_seeds = 0);
  void add_reads(const std::string& bases, int count);
  void add_seed(const Event& seed);

 private:
  WindowBatch* batch_;
};

/// A window that may have repeats, Ns, dense and long variants, seeds, noise and great depth.
void add_random_window(Random& random, WindowBatch& batch);

}  // namespace plait::test
