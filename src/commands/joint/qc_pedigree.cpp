#include "src/commands/joint/qc_pedigree.hpp"

#include <algorithm>

namespace plait::joint {

Ancestry::Ancestry(const options::Pedigree& pedigree, std::span<const std::string> samples) {
  const std::vector<options::PedigreeRow>& people = pedigree.people;
  std::vector<int> numbers(people.size());
  const std::function<int(const std::string&)> number_of = [&](const std::string& name) {
    const auto row = std::ranges::lower_bound(people, name, {}, &options::PedigreeRow::name);
    if (row == people.end() || row->name != name) return 0;
    int& number = numbers[row - people.begin()];
    if (number == 0) {
      const std::array parents = {number_of(row->father), number_of(row->mother)};
      number = size_of(members_);
      members_.push_back({parents});
    }
    return number;
  };
  for (const std::string& name : samples) {
    const int member = number_of(name);
    if (member != 0) members_[member].sample = size_of(member_of_);
    member_of_.push_back(member);
  }
  set_own_shares();
}

std::array<int, 2> Ancestry::parents_of(int sample) const {
  const auto [father, mother] = members_[member_of_[sample]].parents;
  return {members_[father].sample, members_[mother].sample};
}

std::vector<double> Ancestry::shares_of(int member) const {
  std::vector<double> shares(member + 1);
  shares[member] = 1;
  for (int child = member; child > 0; --child) {
    if (shares[child] == 0) continue;
    for (const int parent : members_[child].parents) shares[parent] += shares[child] / 2;
  }
  return shares;
}

void Ancestry::set_own_shares() {
  std::vector<double> with_self(members_.size());
  for (int member = 1; member < size_of(members_); ++member) {
    const auto [father, mother] = members_[member].parents;
    members_[member].own_share = 0.5 - ((with_self[father] + with_self[mother]) / 4);
    const std::vector<double> shares = shares_of(member);
    for (int ancestor = 1; ancestor <= member; ++ancestor)
      with_self[member] += shares[ancestor] * shares[ancestor] * members_[ancestor].own_share;
  }
}

std::vector<double> Ancestry::kinships_of(int sample) const {
  // Anyone's kinship with the sample is the mean of their parents', and more if they are the sample's ancestor.
  std::vector<double> kinships = shares_of(member_of_[sample]);
  kinships.resize(members_.size());
  std::vector<double> by_sample(member_of_.size());
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const auto& [parents, its_sample, own_share] = members_[index];
    const double inherited = index == 0 ? 0 : (kinships[parents[0]] + kinships[parents[1]]) / 2;
    kinships[index] = inherited + (kinships[index] * own_share);
    if (its_sample >= 0) by_sample[its_sample] = kinships[index];
  }
  return by_sample;
}

}  // namespace plait::joint
