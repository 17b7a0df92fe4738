// The card's CRAM codecs, run on the host, against the encoders that htslib uses.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include "callers/codecs/block_planner.hpp"
#include "callers/codecs/run_steps.hpp"
#include "tests/support/shuffled_lanes.hpp"

namespace plait::test {
namespace {

using codecs::Method;

/// htslib does not export its codecs, but where they are a library of their own it loads that.
class CramCodecs : public testing::Test {
 protected:
  using Text = std::vector<u8>;
  using RansEncoder = u8* (*)(u8*, unsigned, unsigned*, int);
  using NameEncoder = u8* (*)(u8*, int, int, int, int*, int*);

  void SetUp() override {
    if (rans_4x8 == nullptr || rans_nx16 == nullptr || tokeniser == nullptr) GTEST_SKIP() << "htscodecs is not loaded";
  }

  static Text owned(u8* bytes, std::size_t size) {
    const std::unique_ptr<u8, void (*)(void*)> owner(bytes, std::free);
    return bytes == nullptr ? Text() : Text(bytes, bytes + size);
  }

  [[nodiscard]] Text encoded(Method method, Text text, int flags) const {
    if (method == Method::kNames) {
      int size = 0;
      u8* bytes = tokeniser(text.data(), size_of(text), flags, 0, &size, nullptr);
      return owned(bytes, size);
    }
    unsigned size = 0;
    u8* bytes = (method == Method::kRans4x8 ? rans_4x8 : rans_nx16)(text.data(), text.size(), &size, flags);
    return owned(bytes, size);
  }

  /// Symbols of an alphabet of this size, which repeat more or less often.
  Text symbols(int alphabet, int size) {
    const int lowest = random.between(0, 256 - alphabet);
    const double change = std::array{1.0, 0.3, 0.01}[random.between(0, 2)];
    Text text(size);
    for (int at = 0; at < size; ++at)
      text[at] = at == 0 || random.chance(change) ? lowest + random.between(0, alphabet - 1) : text[at - 1];
    return text;
  }

  /// Names with counters, padded numbers, words and duplicates, each ended by a zero.
  Text names(int count) {
    std::vector<std::string> made;
    for (int index = 0, counter = 0; index < count; ++index) {
      counter += random.between(0, 300);
      std::string name = "run" + std::to_string(random.between(0, 2)) + ":" + std::to_string(counter) + ":" +
                         std::to_string(10'000'000 + counter).substr(1) + ":" + std::to_string(random.next() >> 31);
      if (random.chance(0.2)) name += "#" + random.bases(random.between(1, 9));
      made.push_back(index > 0 && random.chance(0.3) ? made[random.between(0, index - 1)] : name);
    }
    Text text;
    for (const std::string& name : made) text.insert(text.end(), name.c_str(), name.c_str() + name.size() + 1);
    return text;
  }

  /// Nothing may depend on what the memory held, and nothing but the steps' own arrays may change.
  template <LaneGroup Lanes>
  static std::optional<Text> decoded(Lanes lanes, Method method, const Text& bytes, u32 size) {
    constexpr u8 kGuard = 0xa5;
    codecs::BlockPlanner planner;
    Extent place;
    try {
      place = planner.add_block(method, bytes, size);
    } catch (const codecs::LeftToHtslib&) {
      return {};
    }
    const codecs::BlockSteps plan = planner.finish();
    if (plan.work_bytes > 1 << 22) return {};
    Text work(plan.work_bytes, kGuard);
    const auto scratch = std::make_unique<codecs::StepScratch>();
    std::memset(static_cast<void*>(scratch.get()), 1, sizeof(*scratch));
    const bool valid = codecs::run_block(lanes, plan.steps, plan.bytes, work, flate::crc_tables(), *scratch);
    const Text result(work.begin() + place.first, work.begin() + place.end());
    for (const codecs::Step& step : plan.steps) {
      for (const Extent own : {step.out, step.extra, step.spare}) std::memset(&work[own.first], kGuard, own.count);
    }
    EXPECT_EQ(work, Text(work.size(), kGuard));
    return valid ? std::optional(result) : std::nullopt;
  }

  void expect_restored(Method method, const Text& text, int flags) {
    SCOPED_TRACE(testing::Message() << "flags " << flags << ", " << text.size() << " bytes");
    const Text bytes = encoded(method, text, flags);
    EXPECT_EQ(decoded(SerialLanes(), method, bytes, text.size()), text);
    if (text.size() < 500) {
      EXPECT_EQ(decoded(ShuffledLanes{{}, &random}, method, bytes, text.size()), text);
    }
    EXPECT_FALSE(decoded(SerialLanes(), method, bytes, text.size() + 1));
  }

  static constexpr int kThirtyTwoWays = 4;
  static constexpr std::array kNx16Flags = {0, 1, 4, 5, 8, 9, 32, 64, 65, 68, 69, 128, 129, 133, 192, 193, 197, 201};

  Random random{1};
  RansEncoder rans_4x8 = reinterpret_cast<RansEncoder>(dlsym(RTLD_DEFAULT, "rans_compress"));
  RansEncoder rans_nx16 = reinterpret_cast<RansEncoder>(dlsym(RTLD_DEFAULT, "rans_compress_4x16"));
  NameEncoder tokeniser = reinterpret_cast<NameEncoder>(dlsym(RTLD_DEFAULT, "tok3_encode_names"));
};

TEST_F(CramCodecs, RestoreRans4x8) {
  for (const int alphabet : {1, 2, 5, 41, 256}) {
    for (const int size : {1, 3, 4, 102, 499, 20'001}) {
      for (const int order : {0, 1}) expect_restored(Method::kRans4x8, symbols(alphabet, size), order);
    }
  }
}

TEST_F(CramCodecs, RestoreRansNx16WithEveryTransform) {
  int wide = 0;
  for (const int flags : kNx16Flags) {
    for (const int alphabet : {1, 2, 4, 7, 16, 41, 256}) {
      for (const int size : {random.between(1, 40), random.between(41, 499), random.between(2000, 9000)}) {
        const Text text = symbols(alphabet, size);
        expect_restored(Method::kRansNx16, text, flags);
        wide += (encoded(Method::kRansNx16, text, flags)[0] & kThirtyTwoWays) != 0 ? 1 : 0;
      }
    }
  }
  EXPECT_GT(wide, 10);
}

TEST_F(CramCodecs, RestoreTokenisedNames) {
  for (const int count : {1, 2, 12, 33, 1000}) {
    for (const int level : {1, 3, 9}) expect_restored(Method::kNames, names(count), level);
  }
}

TEST_F(CramCodecs, StayWithinTheirArraysForDamagedBlocks) {
  int refused = 0;
  for (int round = 0; round < 150; ++round) {
    const Method method = std::array{Method::kRans4x8, Method::kRansNx16, Method::kNames}[round % 3];
    const Text text = method == Method::kNames ? names(20) : symbols(random.between(1, 20), random.between(1, 1200));
    const Text whole = encoded(method, text, method == Method::kRansNx16 ? kNx16Flags[round / 3 % 18] : round % 2);
    for (int attempt = 0; attempt < 10; ++attempt) {
      Text bytes = whole;
      bytes[random.between(0, size_of(bytes) - 1)] ^= 1 << random.between(0, 7);
      if (attempt == 0) bytes.resize(random.between(0, size_of(bytes)));
      refused += decoded(SerialLanes(), method, bytes, text.size()) ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace plait::test
