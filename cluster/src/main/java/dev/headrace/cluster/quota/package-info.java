/** Kafka's produce and fetch quotas as metadata: whom each is for, which one wins, and how they are changed. */
@NullMarked
package dev.headrace.cluster.quota;

import org.jspecify.annotations.NullMarked;
