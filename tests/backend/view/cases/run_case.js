// Plays tests/runtime/player_cases.json with the page's player, and spells its events as `play --json` does.
([cases, unmetText]) =>
  JSON.stringify(
    JSON.parse(cases).map(({ name, graphs, start, flags, choices, draws }) => {
      const player = Object.assign(Player.start(new Story({ graphs }), start), { random: () => draws.shift() }),
        events = [];
      let next = player.step();
      while (next.event !== "end" && next.event !== "fault") {
        const { event, speaker, text, voice, prompt, options, op, args } = next;
        let option;
        if (event === "ready") {
          for (const [flag, value] of Object.entries(flags)) player.setFlag(flag, value);
        } else if (event === "say") {
          if (voice) events.push({ event: "voice", voice });
          events.push({ event, speaker: plainText(speaker) || null, text: plainText(text) });
        } else if (event === "choice") {
          if (plainText(prompt)) events.push({ event: "prompt", text: plainText(prompt) });
          options.forEach(({ enabled, hint }, at) => {
            if (!enabled) events.push({ event: "hint", option: at + 1, text: plainText(hint ?? unmetText) });
          });
          events.push({ event, options: options.map(option => plainText(option.text)), chosen: choices[0] });
          option = options[choices.shift() - 1];
        } else if (op) {
          events.push(op === "core:wait" ? { event: "wait", ms: args.ms } : { event, op, args });
        }
        next = option ? player.choose(option) : player.step();
      }
      const unused = choices.length + draws.length;
      return { name, events, fault: next.fault?.code ?? null, final: Object.fromEntries(player.flags), unused };
    }),
  );
