package dev.headrace.server.steering;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.server.ApiCalls;

/** The routes of one group, on one node. Bodies are written with single quotes. */
record GroupCalls(int port, String group) {
    JsonNode post(String verb, String body) {
        return succeed("POST", "/" + verb, body);
    }

    JsonNode describe() {
        return succeed("GET", "", "");
    }

    JsonNode succeed(String method, String path, String body) {
        return new ApiCalls(port).succeed(method, whole(path), body);
    }

    /** The reply, or the problem. With no group, the path follows {@code /groups}. */
    JsonNode call(String method, String path, String body) {
        return new ApiCalls(port).call(method, whole(path), body);
    }

    private String whole(String path) {
        return "/groups" + (group.isEmpty() ? "" : "/" + group) + path;
    }
}
