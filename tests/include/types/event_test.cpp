#include <gtest/gtest.h>

#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

std::string spelt(Bases ref, const Event& event) {
  std::string text;
  apply_events(ref, {0, size_of(ref)}, std::span(&event, 1), 1, [&](u8 base) { text += decode_base(base); });
  return text;
}

TEST(Event, LeftAlignsThroughARepeatAndRotatesAnInsertion) {
  const auto ref = encode_bases("GGTCACACACAGG");
  Event deletion = Event::deletion(8, 2);
  ASSERT_TRUE(left_align(deletion, ref));
  EXPECT_EQ(deletion, Event::deletion(3, 2));
  EXPECT_EQ(rightmost_end(deletion, ref), 11);
  Event added = insertion(10, "AC");
  ASSERT_TRUE(left_align(added, ref));
  EXPECT_EQ(added, insertion(3, "CA"));
  EXPECT_EQ(rightmost_end(added, ref), 11);
}

TEST(Event, LeftAlignmentKeepsTheHaplotype) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::string text = random.bases(5) + tandem(random.bases(1 + (round % 5)), 90) + random.bases(50);
    const auto ref = encode_bases(text);
    const int pos = random.between(0, 95);
    const int length = random.between(1, 45);
    const Event given = round % 2 == 0 ? Event::deletion(pos, length) : insertion(pos, text.substr(pos, length));
    Event aligned = given;
    ASSERT_TRUE(left_align(aligned, ref));
    ASSERT_EQ(spelt(ref, aligned), spelt(ref, given));
    ASSERT_TRUE(aligned.pos == 0 || ref[aligned.pos - 1] != indel_base(aligned, ref, length - 1));
  }
}

TEST(Event, RefusesToSlideBeyondTheLimit) {
  Event event = Event::deletion(250, 1);
  EXPECT_FALSE(left_align(event, encode_bases(std::string(300, 'A'))));
}

TEST(Event, KnowsWhichEventsShareAHaplotype) {
  const auto ref = encode_bases("ACGTACGTAC");
  EXPECT_TRUE(can_follow(Event::snp(2, 0), Event::snp(3, 0), ref));
  EXPECT_TRUE(can_follow(Event::snp(2, 0), Event::deletion(3, 1), ref));
  EXPECT_TRUE(can_follow(insertion(3, "A"), Event::snp(3, 0), ref));
  EXPECT_FALSE(can_follow(Event::snp(2, 0), Event::snp(2, 1), ref));
  EXPECT_FALSE(can_follow(Event::deletion(2, 3), Event::snp(4, 1), ref));
  EXPECT_FALSE(can_follow(Event::deletion(2, 3), insertion(5, "T"), ref)) << "its anchor is deleted";
  EXPECT_FALSE(can_follow(Event::snp(2, 3), Event::deletion(3, 1), ref)) << "GT to T is a plain deletion";
}

TEST(Event, IsNotCallableAtAnN) {
  const auto ref = encode_bases("ACNTACG");
  EXPECT_FALSE(has_known_reference(Event::snp(2, 0), ref));
  EXPECT_FALSE(has_known_reference(insertion(3, "A"), ref));
  EXPECT_FALSE(has_known_reference(Event::deletion(0, 2), ref));
  EXPECT_TRUE(has_known_reference(Event::snp(3, 0), ref));
}

}  // namespace
}  // namespace plait::test
