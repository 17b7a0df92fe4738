#pragma once
// Parallel work whose results are consumed in order, in bounded memory.

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace plait::threads {

/// Runs `body` with exactly this many threads for its parallel work.
template <class Body>
auto with_threads(int threads, Body body) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute(body);
}

/// Per-thread state, which each thread constructs on first use.
template <class Worker>
using Workers = tbb::enumerable_thread_specific<std::unique_ptr<Worker>>;

/// The pipeline of the two functions below. `between(filters, result_of)` may add filters after that of `work`.
template <class Worker, class Work, class Between, class Take>
void run_filters(std::size_t count, Workers<Worker>& workers, Work work, Between between, Take take) {
  // A thread works on one index at a time. The others in flight are finished results that wait for a slow one.
  constexpr std::size_t kInFlightPerThread = 8;
  std::size_t next = 0;
  const auto give = [&](tbb::flow_control& control) {
    if (next >= count) control.stop();
    return next++;
  };
  // Results are kept outside the pipeline, because oneTBB would leak those in flight when an exception stops it.
  using Result = decltype(work(*workers.local(), 0));
  std::vector<std::optional<Result>> waiting(kInFlightPerThread * tbb::this_task_arena::max_concurrency());
  const auto run = [&](std::size_t index) {
    waiting[index % waiting.size()].emplace(work(*workers.local(), index));
    return index;
  };
  const auto result_of = [&](std::size_t index) -> std::optional<Result>& { return waiting[index % waiting.size()]; };
  const auto hand_over = [&](std::size_t index) {
    if (const std::optional<Result> result = std::exchange(result_of(index), std::nullopt)) take(*result);
  };
  const auto worked = tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, give) &
                      tbb::make_filter<std::size_t, std::size_t>(tbb::filter_mode::parallel, run);
  tbb::parallel_pipeline(
      waiting.size(),
      between(worked, result_of) & tbb::make_filter<std::size_t, void>(tbb::filter_mode::serial_in_order, hand_over));
}

/// Calls `work(worker, index)` in parallel for each index under `count`, and `take` on the results in index order. The
/// first exception stops the work and is rethrown.
template <class Worker, class Work, class Take>
void run_in_order(std::size_t count, Workers<Worker>& workers, Work work, Take take) {
  run_filters(count, workers, work, [](auto worked, auto /*result_of*/) { return worked; }, take);
}

/// The same with two more steps before `take`: `join(result)` in index order, and `finish(worker, result)` in parallel.
template <class Worker, class Work, class Join, class Finish, class Take>
void run_in_two_rounds(std::size_t count, Workers<Worker>& workers, Work work, Join join, Finish finish, Take take) {
  const auto between = [&](const auto& worked, auto result_of) {
    const auto filter = [result_of](tbb::filter_mode mode, auto step) {
      return tbb::make_filter<std::size_t, std::size_t>(mode, [=](std::size_t index) {
        if (auto& result = result_of(index)) step(*result);
        return index;
      });
    };
    return worked & filter(tbb::filter_mode::serial_in_order, join) &
           filter(tbb::filter_mode::parallel, [&](auto& result) { finish(*workers.local(), result); });
  };
  run_filters(count, workers, work, between, take);
}

}  // namespace plait::threads
