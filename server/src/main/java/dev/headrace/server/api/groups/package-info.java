/** The Kafka APIs of groups and their offsets, one handler each. */
@NullMarked
package dev.headrace.server.api.groups;

import org.jspecify.annotations.NullMarked;
