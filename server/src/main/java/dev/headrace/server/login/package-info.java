/** Finds out who a caller is: passwords and tokens for any protocol, and the SASL exchanges of a Kafka connection. */
@NullMarked
package dev.headrace.server.login;

import org.jspecify.annotations.NullMarked;
