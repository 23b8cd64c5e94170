/** Applications as their authors would write them for Apache Kafka. They know nothing of Headrace. */
@NullMarked
package dev.headrace.systemtests.applications;

import org.jspecify.annotations.NullMarked;
