/** Runs Headrace and Apache Kafka as real processes on loopback, and talks to them at the level of frames. */
@NullMarked
package dev.headrace.systemtests.harness;

import org.jspecify.annotations.NullMarked;
