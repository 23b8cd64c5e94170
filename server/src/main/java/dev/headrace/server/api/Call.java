package dev.headrace.server.api;

/**
 * What is known of a request besides its body.
 *
 * @param clientId the header's client id; empty when the client sent none
 */
public record Call(short version, String clientId, Caller caller) {}
