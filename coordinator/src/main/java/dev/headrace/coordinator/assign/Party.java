package dev.headrace.coordinator.assign;

import java.util.List;

/** Members, by number, any of which may read whatever another may. Two parties are equal only if they are one. */
final class Party {
    final Ints members;

    Party(Ints members) {
        this.members = members;
    }

    static Party merge(List<Party> parties) {
        var members = parties.stream().flatMapToInt(party -> party.members.stream());
        return new Party(Ints.of(members.sorted().toArray()));
    }

    int size() {
        return members.size();
    }
}
