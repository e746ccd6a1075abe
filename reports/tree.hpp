#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/results/judgement.hpp"
#include "reports/line.hpp"

namespace conform::reports {

/// The rules and corners that go before each line.
std::vector<std::string> branches(const std::vector<TreeLine>& tree);

/// Draws the expected and observed trees as one, marked as a diff is. A tree of more than `room`
/// lines has its unchanged parts folded, and is then cut short if it must be.
void draw_tree(const TreeDrawing& tree, std::size_t room, Lines& lines);

}  // namespace conform::reports
