package action

var legacyCharacters = map[uint32]rune{}
