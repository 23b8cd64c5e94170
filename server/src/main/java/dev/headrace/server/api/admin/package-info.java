/** The handlers that describe and change topics, settings and the cluster. Messages are Headrace's own; error codes, and which of several mistakes is reported, are Kafka's. */
@NullMarked
package dev.headrace.server.api.admin;

import org.jspecify.annotations.NullMarked;
