// The assembler that the GPU runs, on one lane and on 32 in shuffled order, against the Boost.Graph model.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "graph/allele_events.hpp"
#include "graph/assembler.hpp"
#include "graph/graph_report.hpp"
#include "graph/oracle/assembler.hpp"
#include "graph/oracle/steps.hpp"
#include "graph/rules.hpp"
#include "plait/detail/exec/lanes.hpp"
#include "tests/support/shuffled_lanes.hpp"
#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

using graph::oracle::OracleAssembly;

template <LaneGroup Lanes>
OracleAssembly assemble_with(Lanes lanes, const WindowInput& window, const AssemblySettings& settings) {
  // Nothing may depend on what the memory held before.
  const auto memory = std::make_unique<graph::HostAssemblyMemory>();
  std::memset(static_cast<void*>(memory.get()), 0x01, sizeof(*memory));
  graph::Assembly out{};
  memory->assemble(lanes, window, settings, out);
  return {{out.events.begin(), out.events.begin() + out.event_count},
          {out.haplotypes.begin(), out.haplotypes.begin() + out.haplotype_count},
          out.status};
}

void expect_same(const OracleAssembly& fast, const OracleAssembly& model) {
  EXPECT_EQ(fast.events, model.events);
  EXPECT_EQ(fast.haplotypes, model.haplotypes);
  EXPECT_EQ(fast.status.last_k, model.status.last_k);
  EXPECT_EQ(fast.status.cyclic, model.status.cyclic);
  EXPECT_EQ(fast.status.capped, model.status.capped);
}

TEST(AssemblerOracle, AgreesOnRandomWindows) {
  int narrowed = 0;
  int cyclic = 0;
  int capped = 0;
  int large = 0;
  for (int seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    WindowBatch batch;
    add_random_window(random, batch);
    const AssemblySettings settings{random.between(2, kMaxHaplotypes), random.between(0, 15), 10};
    const WindowInput window = batch.view()[0];
    const OracleAssembly model = graph::oracle::assemble(window, settings);
    const OracleAssembly serial = assemble_with(SerialLanes{}, window, settings);
    expect_same(serial, model);
    expect_same(assemble_with(ShuffledLanes{{}, &random}, window, settings), model);
    narrowed += static_cast<int>(size_of(model.haplotypes) == settings.max_haplotypes);
    cyclic += static_cast<int>(model.status.cyclic);
    capped += static_cast<int>(model.status.capped);
    large += static_cast<int>(serial.status.large_tier);
  }
  // The windows must reach the hard paths, or their agreement says little.
  EXPECT_GT(narrowed, 100);
  EXPECT_GT(cyclic, 20);
  EXPECT_GT(capped, 10);
  EXPECT_GT(large, 20);
}

// Their branches are long, so they are aligned in a band, and often end before they rejoin.
TEST(AssemblerOracle, AgreesOnDivergedHaplotypes) {
  for (int seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::string ref = random.bases(450);
    std::string diverged = ref;
    for (int pos = 40; pos < size_of(diverged) - 40; pos += random.between(5, 20)) {
      diverged.replace(pos, random.chance(0.9) ? 1 : random.between(0, 6), 1, random.other_base(diverged[pos]));
    }
    WindowBatch batch;
    const int begin = random.chance(0.3) ? random.between(50, 200) : 0;
    WindowMaker(batch, ref).add_reads(diverged.substr(begin, random.chance(0.3) ? 230 : 450), 4);
    const WindowInput window = batch.view()[0];
    expect_same(assemble_with(ShuffledLanes{{}, &random}, window, {}), graph::oracle::assemble(window, {}));
  }
}

TEST(AssemblerOracle, AgreesWithTheReportOfAGraph) {
  for (int seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    WindowBatch batch;
    add_random_window(random, batch);
    const WindowInput window = batch.view()[0];
    const graph::oracle::DeBruijnGraph oracle(window, {}, graph::kFirstK);
    if (oracle.distinct_kmers() > graph::kMaxKmers) continue;
    const graph::GraphReport report(window, {}, graph::kFirstK);
    EXPECT_EQ(size_of(report.edges) + size_of(report.pruned), oracle.distinct_kmers());
    EXPECT_EQ(report.branches, size_of(find_branches(oracle, decode_bases(window.ref), graph::kFirstK).haplotypes));
    for (const graph::KmerEdge& edge : report.pruned) ASSERT_EQ(oracle.edge(edge.kmer), nullptr);
    for (const auto& [kmer, edge] : report.edges) {
      ASSERT_NE(oracle.edge(kmer), nullptr);
      ASSERT_EQ(edge.weight, oracle.edge(kmer)->weight);
      ASSERT_EQ(report.neighbours(edge, true).size(), oracle.neighbours(kmer, true).size());
    }
  }
}

TEST(AssemblerOracle, AgreesOnTheEventsOfAnAllele) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const std::string ref = random.bases(80);
    const std::string alt =
        std::string(ref).replace(random.between(0, 40), random.between(0, 30), random.bases(random.between(0, 30)));
    std::vector<Event> expected;
    for (const auto& placed : graph::oracle::align(ref, alt).value_or(std::vector<graph::oracle::PlacedEvent>()))
      expected.insert(expected.begin(), placed.event);
    ASSERT_EQ(graph::events_between(encode_bases(ref), encode_bases(alt)), expected) << ref << " " << alt;
  }
}

}  // namespace
}  // namespace plait::test
