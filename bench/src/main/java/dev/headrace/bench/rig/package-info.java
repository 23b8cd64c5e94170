/** Runs both brokers under equal conditions: the same load, warm-up, order of turns and quiet between turns. */
@NullMarked
package dev.headrace.bench.rig;

import org.jspecify.annotations.NullMarked;
