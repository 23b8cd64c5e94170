/** Kafka's APIs for logging in. */
@NullMarked
package dev.headrace.server.api.logins;

import org.jspecify.annotations.NullMarked;
