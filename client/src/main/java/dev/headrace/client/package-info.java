/**
 * A consumer for claimed groups, in which each member chooses its partitions and the broker makes the choice exclusive.
 * Start at {@link dev.headrace.client.ClaimedConsumer}.
 *
 * <p>Inside, a background thread keeps the session alive and publishes what it hears. Everything else, from carrying
 * out orders to calling the listener, happens on the application's thread. Only Kafka's public API is used.
 */
@NullMarked
package dev.headrace.client;

import org.jspecify.annotations.NullMarked;
