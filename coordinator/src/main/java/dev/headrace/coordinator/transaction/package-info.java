/**
 * The coordinator of transactions. {@code Initialization}, {@code Addition} and {@code Ending} are its rules, as
 * functions of one id's state; {@code TransactionTable} applies them, and does the waiting.
 */
@NullMarked
package dev.headrace.coordinator.transaction;

import org.jspecify.annotations.NullMarked;
