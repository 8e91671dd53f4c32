#pragma once

#include "count_scores.h"

// Rows whose scores only rise, or only fall, are their own table: one pass copies and checks them.
namespace hitmiss {

// Judged from a few rows, before room is made for a table of them all.
bool seems_strictly_ordered(const ScoredRows& rows);

// Gives false, with the table unfinished, as soon as two rows tie or are out of order.
bool copy_strictly_ordered(const ScoredRows& rows, const TableOutput& table,
                           const Workers& workers);

}  // namespace hitmiss
