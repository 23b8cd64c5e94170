/** Samples, targets, and the table that compares them. */
@NullMarked
package dev.headrace.bench.report;

import org.jspecify.annotations.NullMarked;
