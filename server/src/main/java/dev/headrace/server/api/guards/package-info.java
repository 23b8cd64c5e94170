/**
 * The guards of the APIs that are allowed or refused item by item. Each handler names its own. Errors and their order are
 * Kafka's, and a right is checked before existence, so a refusal does not tell whether a name is taken.
 */
@NullMarked
package dev.headrace.server.api.guards;

import org.jspecify.annotations.NullMarked;
