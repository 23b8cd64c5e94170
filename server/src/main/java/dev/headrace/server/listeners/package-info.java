/** What each of a node's client ports is: where it listens, what it advertises, and its TLS. */
@NullMarked
package dev.headrace.server.listeners;

import org.jspecify.annotations.NullMarked;
