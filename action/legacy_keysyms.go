package action

// legacyPages lists the keysyms that predate Unicode, which viewers send and
// keyboard layouts use. Each string gives the characters of consecutive
// keysyms, with a full stop for a gap.
var legacyPages = map[uint32]string{
	0x01a1: "Ą˘Ł.ĽŚ..ŠŞŤŹ.ŽŻ.ą˛ł.ľśˇ.šşťź˝žżŔ..Ă.ĹĆ.Č.Ę.Ě..ĎĐŃŇ..Ő..ŘŮ.Ű..Ţ.ŕ..ă.ĺć.č.ę.ě..ďđńň..ő..řů.ű..ţ˙",                                                                                                                                                                                                                         // Latin 2
	0x02a1: "Ħ....Ĥ..İ.ĞĴ....ħ....ĥ..ı.ğĵ........ĊĈ..............Ġ..Ĝ....ŬŜ......ċĉ..............ġ..ĝ....ŭŝ",                                                                                                                                                                                                                          // Latin 3
	0x03a2: "ĸŖ.ĨĻ...ĒĢŦ......ŗ.ĩļ...ēģŧŊ.ŋĀ......Į....Ė..Ī.ŅŌĶ.....Ų...ŨŪ.ā......į....ė..ī.ņōķ.....ų...ũū",                                                                                                                                                                                                                           // Latin 4
	0x05ac: "\u060c..............\u061b...\u061f.\u0621\u0622\u0623\u0624\u0625\u0626\u0627\u0628\u0629\u062a\u062b\u062c\u062d\u062e\u062f\u0630\u0631\u0632\u0633\u0634\u0635\u0636\u0637\u0638\u0639\u063a.....\u0640\u0641\u0642\u0643\u0644\u0645\u0646\u0647\u0648\u0649\u064a\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652", // Arabic
	0x06a1: "ђѓёєѕіїјљњћќґўџ№ЂЃЁЄЅІЇЈЉЊЋЌҐЎЏюабцдефгхийклмнопярстужвьызшэщчъЮАБЦДЕФГХИЙКЛМНОПЯРСТУЖВЬЫЗШЭЩЧЪ",                                                                                                                                                                                                                         // Cyrillic
	0x07a1: "ΆΈΉΊΪ.ΌΎΫ.Ώ..΅―.άέήίϊΐόύϋΰώ.....ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣ.ΤΥΦΧΨΩ.......αβγδεζηθικλμνξοπρσςτυφχψω",                                                                                                                                                                                                                               // Greek
	0x0aa1: "\u2003\u2002\u2004\u2005\u2007\u2008\u2009\u200a—–...…‥⅓⅔⅕⅖⅗⅘⅙⅚℅..‒.......⅛⅜⅝⅞..™......‘’“”℞‰′″.✝..................♣♦♥.✠†‡✓✗♯♭♂♀☎⌕℗‸‚„",                                                                                                                                                                                  // publishing
	0x0cdf: "\u2017\u05d0\u05d1\u05d2\u05d3\u05d4\u05d5\u05d6\u05d7\u05d8\u05d9\u05da\u05db\u05dc\u05dd\u05de\u05df\u05e0\u05e1\u05e2\u05e3\u05e4\u05e5\u05e6\u05e7\u05e8\u05e9\u05ea",                                                                                                                                                // Hebrew
	0x0da1: "กขฃคฅฆงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรฤลฦวศษสหฬอฮฯะ\u0e31าำ\u0e34\u0e35\u0e36\u0e37\u0e38\u0e39\u0e3a....฿เแโใไๅๆ\u0e47\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e4d..๐๑๒๓๔๕๖๗๘๙",                                                                                                                                                    // Thai
	0x13bc: "ŒœŸ",                                                                                                                                                                                                                                                                                                                     // Latin 9
	0x20ac: "€",                                                                                                                                                                                                                                                                                                                       // currency
}

var legacyCharacters, legacyKeysyms = func() (map[uint32]rune, map[rune]uint32) {
	characters, keysyms := map[uint32]rune{}, map[rune]uint32{}
	for first, page := range legacyPages {
		for offset, char := range []rune(page) {
			if char != '.' {
				characters[first+uint32(offset)] = char
				keysyms[char] = first + uint32(offset)
			}
		}
	}
	return characters, keysyms
}()
