/** Plays the same scenarios against Headrace and Apache Kafka, and compares every field of every reply. */
@NullMarked
package dev.headrace.systemtests.differential;

import org.jspecify.annotations.NullMarked;
