// Reads the embedded profile and starts the page.
import { App } from "./app.js";
import { byId } from "./dom.js";
import { unpackHead } from "./payload.js";
import { Profile } from "./profile.js";

try {
    const head = JSON.parse(byId("profile").textContent ?? "");
    await new App(new Profile(head, await unpackHead(head))).start();
} catch (error) {
    byId("view").textContent = `This file is damaged, or this browser is too old for it. ${error}`;
    throw error;
}
