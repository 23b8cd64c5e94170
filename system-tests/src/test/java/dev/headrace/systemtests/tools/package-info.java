/** Apache Kafka's own command-line tools against Headrace. */
@NullMarked
package dev.headrace.systemtests.tools;

import org.jspecify.annotations.NullMarked;
